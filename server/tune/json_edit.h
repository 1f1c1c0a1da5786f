#pragma once

#include "protocol/json.h"

#include <span>

namespace clscope::tuning {

/// Sets the member that `keys` lead to, in the text of a valid JSON object. Everything else stays
/// as the user wrote it, comments included.
void setMember(std::string& text, std::span<const std::string> keys, const Json& value);

} // namespace clscope::tuning
