#pragma once

// Changes to the text of a valid JSON object. All else stays as the user wrote it, comments too.

#include "protocol/json.h"

namespace clscope {

/// Whether it has nothing but spaces and comments.
bool isBlankJson(const std::string& text);

/// Sets the member that `keys` lead to.
void setMember(std::string& text, const std::vector<std::string>& keys, const Json& value);

/// Adds to the end of the list that is under `key`.
void appendItem(std::string& text, const std::string& key, const Json& item);

} // namespace clscope
