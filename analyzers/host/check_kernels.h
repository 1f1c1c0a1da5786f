#pragma once

#include "protocol/messages/host.h"

namespace clscope {

/// Holds the names and the arguments that host code gives against the kernels' signatures.
std::vector<Finding> checkHostKernels(const CheckHostKernelsRequest& request);

} // namespace clscope
