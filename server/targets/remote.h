#pragma once

#include "server/targets/agents.h"
#include "server/targets/target.h"

namespace clscope {

/// Logs in, installs the agent if need be and starts it, adding each step that passes to `steps`.
std::unique_ptr<Agent> startRemoteAgent(const Context& context, const Target& target,
                                        std::vector<DoctorStep>& steps);

} // namespace clscope
