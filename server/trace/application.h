#pragma once

// Runs a program on this machine. Knows nothing of tracing.

#include "server/commands/context.h"

#include <map>

namespace clscope::trace {

struct Application {
  std::vector<std::string> command;
  std::string folder;
  /// Laid over the server's own.
  std::map<std::string, std::string> environment;
  /// Takes its stdout and stderr if the context has no console.
  std::string outputFile;
  std::optional<double> timeoutSeconds;
};

struct Ending {
  /// From what `wait` gives, and the time-out if that was what ended it.
  static Ending of(int waitStatus, std::optional<double> timeoutSeconds);

  /// As a shell gives it.
  uint32_t status = 0;
  std::string description;
};

/// With a console, the program has the server's stdin and terminal, and Ctrl-C ends only the
/// program. Cancellation and the time-out end it too, and are no failure.
Ending run(const Context& context, const Application& application);

} // namespace clscope::trace
