#pragma once

#include <string_view>

namespace clscope {

/// Clang cannot be stopped halfway. So a worker whose input is over a limit prints this and the
/// cause, as the last that it writes to stderr, and exits.
constexpr std::string_view overLimitNote = "clscope-worker: over a limit: ";

} // namespace clscope
