#pragma once

// A launch of several kernels, which share buffers by name.

#include "server/launch/plan.h"

namespace clscope {

/// Fills in a plan whose program is built: its steps, their arguments and the kernel that stands
/// for them. A design that lists no kernels launches all that it can, at once.
void bindPipeline(Plan& plan);

/// The step that the launch's `kernel` picks out of its `kernels`.
std::optional<size_t> chosenStep(const Plan& plan);

/// Launches the steps before this one, and gives its arguments as they leave them.
std::vector<Argument> argumentsOfStep(const Plan& plan, size_t step);

} // namespace clscope
