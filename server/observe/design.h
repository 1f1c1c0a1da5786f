#pragma once

// Runs and profiles FPGA designs, whose kernels wait for each other and may never end.

#include "protocol/messages/profile.h"
#include "protocol/messages/watch.h"
#include "server/launch/plan.h"
#include "server/observe/snapshot_requests.h"

namespace clscope {

Watched rewriteDesign(const Context& context, const Program& program);

/// As runPlan. After a time-out, runs the design again under observation to say what waits for
/// what.
void runDesign(Plan& plan, RunResult& result);

ProfileResult profileDesign(Plan& plan, const ProfileRequest& request,
                            SnapshotRequests::Listener& listener);

} // namespace clscope
