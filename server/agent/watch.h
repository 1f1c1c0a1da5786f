#pragma once

#include "server/agent/steps.h"

namespace clscope {

/// Launches and observes as the server orders, and never waits for a kernel that may not end.
void watch(const LaunchRequest& request, const LoadedProgram& program,
           const DeviceArguments& arguments, Steps& steps, Channel& channel, LaunchTimes& times);

} // namespace clscope
