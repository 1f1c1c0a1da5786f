#pragma once

#include "server/process/descriptor.h"

#include <string>
#include <vector>

namespace clscope {

/// The path of a program or library that is installed beside the running one.
std::string companionPath(const std::string& name);

/// A process in a session of its own, with non-blocking pipes to its stdin and stdout and with its
/// stderr kept as evidence. Destroying this kills its whole process group.
class Child {
public:
  /// `command[0]` is looked up in PATH unless it has a slash. Throws Error if it cannot start.
  explicit Child(const std::vector<std::string>& command);
  Child(const Child&) = delete;
  ~Child();

  int stdinPipe() const { return stdin_.get(); }
  int stdoutPipe() const { return stdout_.get(); }
  bool running() const;
  /// Safe from any thread.
  void kill() const;
  /// Kills it if need be, and says how it ended, such as "Segmentation fault".
  std::string finish() const;
  std::string recentStderr() const;

private:
  Descriptor stdin_, stdout_, stderr_;
  int pid_ = 0;
};

} // namespace clscope
