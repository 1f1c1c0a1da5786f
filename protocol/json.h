#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

namespace clscope {

using Json = nlohmann::json;

/// Parses JSON, with comments allowed. A failure names `origin` and the line.
Json parseJson(std::string_view text, const std::string& origin);

Json parseMessagePack(std::string_view bytes);

/// Bytes that are not UTF-8, as in a Latin-1 comment, become U+FFFD. Compact if `indent` is -1.
std::string dumpJson(const Json& json, int indent = -1);

} // namespace clscope
