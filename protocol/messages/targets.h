#pragma once

#include "protocol/messages/result.h"

namespace clscope {

/// One entry of the user's targets.json. Paths are the target's.
struct TargetSettings {
  std::string address;
  std::optional<std::string> library;
  std::optional<std::string> folder;
  std::map<std::string, std::string> environment;
  std::optional<double> connectSeconds;
  double silenceSeconds = 20;
  double idleSeconds = 300;

  static constexpr FieldHelp help[] = {
      {"address", "local, ssh://[USER@]HOST[:PORT], adb://[SERIAL] or exec:COMMAND."},
      {"library", "The OpenCL library on the target, if clscope does not find it."},
      {"folder", "Where on the target to keep the agent. It must allow programs to run."},
      {"environment", "Variables to set on the target, for its driver and traced applications."},
      {"connectSeconds", "How long logging in may take. The default is 30, or 600 for exec:."},
      {"silenceSeconds", "Both ends take a link that is silent this long as cut. Default 20."},
      {"idleSeconds", "An unused connection or job is ended after this long. Default 300."}};
};
CLSCOPE_FIELDS(TargetSettings, address, library, folder, environment, connectSeconds,
               silenceSeconds, idleSeconds)

struct NamedTarget {
  std::string name;
  std::string address;
};
CLSCOPE_FIELDS(NamedTarget, name, address)

struct TargetsResult : CommandResult {
  /// Where the user names targets. It may not exist yet.
  std::string file;
  /// "local" comes first.
  std::vector<NamedTarget> targets;
};
CLSCOPE_FIELDS_WITH_BASE(TargetsResult, CommandResult, file, targets)

/// Reaches none of them.
struct TargetsRequest {
  static constexpr auto method = "opencl/targets";
  using Result = TargetsResult;
};
BOOST_DESCRIBE_STRUCT(TargetsRequest, (), ())

} // namespace clscope
