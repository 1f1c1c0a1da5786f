#pragma once

#include "analyzers/instrument/origins.h"

namespace clscope::instrument {

/// True only if all of a group's work-items must reach each collective call together, whatever the
/// arguments and the data.
bool barriersAreUniform(const Kernel& kernel, const std::vector<Access>& accesses,
                        const Origins& origins);

} // namespace clscope::instrument
