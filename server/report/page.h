#pragma once

#include <string_view>

namespace clscope {

/// The report page as bundle.mjs made it, with `reportDataMarker` where its data goes.
std::string_view reportPage();

constexpr std::string_view reportDataMarker = "@REPORT_DATA@";

} // namespace clscope
