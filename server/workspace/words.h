#pragma once

#include <optional>
#include <string>
#include <vector>

namespace clscope {

/// Splits a command as a shell would, but expands nothing. Unset if a quote is not closed.
std::optional<std::vector<std::string>> shellWordsOf(std::string_view command);

} // namespace clscope
