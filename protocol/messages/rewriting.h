#pragma once

#include "protocol/messages/run.h"

namespace clscope {

/// The sources that `sanitize` and `profile` would give the driver for a launch.
struct RewritingResult : PlanResult {
  std::string checking;
  std::string counting;
  std::string tracing;
  /// In their place, if `saveSource` was given: the file that it wrote.
  std::optional<std::string> savedTo;
};
CLSCOPE_FIELDS_WITH_BASE(RewritingResult, PlanResult, checking, counting, tracing, savedTo)

/// Builds them, and launches nothing.
struct RewritingRequest : Launch {
  static constexpr auto method = "opencl/instrument";
  using Result = RewritingResult;
  std::optional<std::string> saveSource;

  static constexpr FieldHelp help[] = {
      {"saveSource", "Write the program as `profile` rewrites an FPGA design, and build nothing."}};
};
CLSCOPE_FIELDS_WITH_BASE(RewritingRequest, Launch, saveSource)

} // namespace clscope
