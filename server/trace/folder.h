#pragma once

// The folder that holds a log: see also server/tracer/format.h.

#include "protocol/fields.h"
#include "server/process/descriptor.h"

namespace clscope::trace {

/// What was run, and how it ended.
struct RunInfo {
  std::vector<std::string> command;
  std::string folder;
  std::optional<uint32_t> exitStatus;
  std::optional<std::string> ended;
};
CLSCOPE_FIELDS(RunInfo, command, folder, exitStatus, ended)

/// An empty log, which is live for as long as this exists.
class NewLog {
public:
  /// Without a path, makes one in the user's cache and removes the oldest there. An earlier log at
  /// the path is replaced; any other contents are refused.
  explicit NewLog(const std::optional<std::string>& path);

  const std::string& path() const { return path_; }
  void describe(const RunInfo& info) const;

private:
  std::string path_;
  Descriptor lock_;
};

bool isLog(const std::string& path);
/// Whether any process may still add to it.
bool isLive(const std::string& log);
RunInfo runInfoOf(const std::string& log);
/// Where the application's output goes when it has no terminal.
std::string outputFileOf(const std::string& log);
std::string recentOutputOf(const std::string& log);

} // namespace clscope::trace
