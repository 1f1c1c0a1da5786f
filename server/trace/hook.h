#pragma once

// Gets the tracer into an application. Uses nothing of the server, so that it can run on a target.

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clscope::trace {

constexpr auto tracerName = "libclscope-trace.so";

using Environment = std::map<std::string, std::string>;

struct Hook {
  std::string library;
  std::string log;
  /// "layer", "preload" or "stand-in". Unset means the first two at once.
  std::optional<std::string> way;
  /// Each is KERNEL:INDEX.
  std::vector<std::string> captures;
  /// Turns off the kernel caches of libraries that would otherwise load a binary.
  bool wantsSource = false;
};

/// `given`, with the variables that load the tracer, to lay over this process's environment.
Environment tracerEnvironment(const Hook& hook, Environment given);

} // namespace clscope::trace
