#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace clscope::tuning {

/// Unset after a division by zero or an overflow.
using Number = std::optional<int64_t>;

/// Evaluates an integer expression of C, which may also call min, max, ceil_div and round_up.
/// Fails if it is malformed. `lookUp` gives the value of a name, or fails.
Number evaluate(const std::string& text, const std::function<Number(const std::string&)>& lookUp);

/// Splits at the commas that no bracket encloses, and trims the parts.
std::vector<std::string> splitList(const std::string& text);

/// The value of a whole number as C spells it.
Number integerOf(const std::string& text);

} // namespace clscope::tuning
