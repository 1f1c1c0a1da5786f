#pragma once

#include "server/launch/plan.h"

namespace clscope {

/// If any of the launch was assumed, tries it under the bounds probe and grows the assumed buffers
/// until they suffice. Returns the accesses that are still out of bounds.
std::vector<Finding> growAssumedBuffers(Plan& plan);

/// The same, for a launch that is about to run unprotected: fails if any access is out of bounds.
void makeAssumedLaunchSafe(Plan& plan);

} // namespace clscope
