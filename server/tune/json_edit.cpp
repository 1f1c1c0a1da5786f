#include "server/tune/json_edit.h"

#include <fmt/format.h>

#include <optional>

namespace clscope::tuning {
namespace {

/// Past spaces, comments, a byte order mark, and the commas and colons between values.
size_t skipGap(const std::string& text, size_t at) {
  for (;;) {
    at = text.find_first_not_of(" \t\r\n,:\xEF\xBB\xBF", at);
    if (text[at] != '/')
      return at;
    at = text[at + 1] == '*' ? text.find("*/", at + 2) + 2 : text.find_first_of("\r\n", at);
  }
}

size_t endOfValue(const std::string& text, size_t at) {
  if (text[at] == '"') {
    for (++at; text[at] != '"'; ++at)
      at += text[at] == '\\';
  } else if (text[at] == '{' || text[at] == '[') {
    for (at = skipGap(text, at + 1); text[at] != '}' && text[at] != ']';)
      at = skipGap(text, endOfValue(text, at));
  } else {
    return text.find_first_of(" \t\r\n,]}/", at);
  }
  return at + 1;
}

Json nested(std::span<const std::string> keys, const Json& value) {
  return keys.empty() ? value : Json{{keys[0], nested(keys.subspan(1), value)}};
}

void setWithin(std::string& text, size_t brace, std::span<const std::string> keys,
               const Json& value) {
  size_t first = skipGap(text, brace + 1);
  // Of repeated keys, the last one counts.
  std::optional<size_t> found;
  for (size_t at = first; text[at] != '}';) {
    size_t keyEnd = endOfValue(text, at), start = skipGap(text, keyEnd);
    if (Json::parse(text.substr(at, keyEnd - at)) == keys[0])
      found = start;
    at = skipGap(text, endOfValue(text, start));
  }
  if (found && keys.size() > 1 && text[*found] == '{')
    return setWithin(text, *found, keys.subspan(1), value);
  std::string spelt = dumpJson(nested(keys.subspan(1), value));
  if (found) {
    text.replace(*found, endOfValue(text, *found) - *found, spelt);
    return;
  }
  // A new member goes before the first and its comment, and is indented as they are.
  std::string indent =
      text.substr(brace + 1, text.find_first_not_of(" \t\r\n", brace + 1) - brace - 1);
  text.insert(brace + 1, fmt::format("{}{}: {}{}", indent, dumpJson(keys[0]), spelt,
                                     text[first] == '}' ? "" : ","));
}

} // namespace

void setMember(std::string& text, std::span<const std::string> keys, const Json& value) {
  setWithin(text, skipGap(text, 0), keys, value);
}

} // namespace clscope::tuning
