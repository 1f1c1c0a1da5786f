#pragma once

// Tracing an application on an agent's machine. The server starts it, and then follows it in short
// requests, between which it can pass a signal on.

#include "protocol/fields.h"

namespace clscope {

struct RecordRequest {
  static constexpr auto method = "record";
  using Result = bool;
  std::vector<std::string> command;
  std::string folder;
  std::map<std::string, std::string> environment;
  std::string tracer;
  /// The folder to make for the log. It is removed at the end.
  std::string log;
  std::optional<std::string> hook;
  std::vector<std::string> captures;
};
CLSCOPE_FIELDS(RecordRequest, command, folder, environment, tracer, log, hook, captures)

/// Returns within a moment. Its events are `{printed: 1 or 2}` and, for each part of the log that
/// has changed, `{file, size, offset}`, both with data.
struct FollowRequest {
  static constexpr auto method = "follow";
  /// Once the application has ended and the whole log is sent: its status, as waitpid gives it.
  using Result = std::optional<int32_t>;
  /// For the application's process group, or 0.
  int32_t signal = 0;
};
CLSCOPE_FIELDS(FollowRequest, signal)

} // namespace clscope
