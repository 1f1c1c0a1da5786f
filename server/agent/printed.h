#pragma once

#include <string>

namespace clscope {

/// Gives the first MiB of what kernels have printed since the last call. The first call starts the
/// capture of stdout.
std::string takePrinted();

} // namespace clscope
