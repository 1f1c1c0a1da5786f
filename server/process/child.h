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
  enum class Manner {
    detached,
    /// Is given time to end what it started elsewhere, such as a scheduler's job.
    launcher,
    /// Keeps the terminal, to ask for a password, and so has no process group of its own.
    prompting,
  };

  /// `command[0]` is looked up in PATH unless it has a slash. Throws Error if it cannot start.
  explicit Child(const std::vector<std::string>& command, Manner manner = Manner::detached);
  Child(const Child&) = delete;
  ~Child();

  int stdinPipe() const { return stdin_.get(); }
  int stdoutPipe() const { return stdout_.get(); }
  bool running() const;
  /// Returns when it has ended, or the time is up.
  void waitFor(double seconds) const;
  /// Safe from any thread.
  void kill() const;
  /// Kills it if need be, and says how it ended, such as "Segmentation fault".
  std::string finish() const;
  std::string recentStderr() const;

private:
  void closeStdin() const;

  Manner manner_;
  Descriptor stdin_, stdout_, stderr_;
  int pid_ = 0;
};

} // namespace clscope
