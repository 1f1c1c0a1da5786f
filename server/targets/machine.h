#pragma once

#include "server/targets/shell.h"

#include <filesystem>

namespace clscope {

/// What a target's shell says of it.
struct Machine {
  std::string user, host, system, architecture;
  /// Such as "glibc 2.31". Boards often lack the tool that tells.
  std::string libc;
  /// The dynamic linkers that it has. They tell more than `architecture` does, since a 64-bit
  /// kernel may have a 32-bit system on it.
  std::vector<std::string> linkers;

  /// Names the build of the agent that it needs, such as "armv7" or "android-aarch64".
  std::string platform() const;
};

/// Waits for the login, and asks.
Machine examineMachine(Shell& shell, const Target& target);

/// The folder here that holds the agent and the tracer for a machine.
std::filesystem::path binariesFor(const Machine& machine, const Target& target);

} // namespace clscope
