#pragma once

#include "protocol/messages/doctor.h"
#include "server/targets/machine.h"

namespace clscope {

/// What the shell prints to stderr, with the status, if it outlives the agent.
constexpr std::string_view endedNote = "clscope-agent: ended with status ";

/// Paths on the target.
struct Installed {
  std::string tracer, scratch;
};

/// Copies the agent and the tracer from `binaries`, unless the target has them, and starts the
/// agent on the shell's stdio.
Installed installAndStart(const Context& context, Shell& shell, const Target& target,
                          const std::filesystem::path& binaries, std::vector<DoctorStep>& steps);

} // namespace clscope
