#include "server/workspace/json_edit.h"

#include <optional>
#include <span>

namespace clscope {
namespace {

/// Past spaces, comments, a byte order mark, and the commas and colons between values.
size_t skipGap(const std::string& text, size_t at) {
  for (;;) {
    at = std::min(text.find_first_not_of(" \t\r\n,:\xEF\xBB\xBF", at), text.size());
    if (text.compare(at, 2, "//") == 0)
      at = text.find_first_of("\r\n", at);
    else if (size_t end = text.find("*/", at + 2);
             text.compare(at, 2, "/*") == 0 && end != text.npos)
      at = end + 2;
    else
      return at;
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

/// Of repeated keys, the last one counts.
std::optional<size_t> findValue(const std::string& text, size_t brace, const std::string& key) {
  std::optional<size_t> found;
  for (size_t at = skipGap(text, brace + 1); text[at] != '}';) {
    size_t keyEnd = endOfValue(text, at), start = skipGap(text, keyEnd);
    if (Json::parse(text.substr(at, keyEnd - at)) == key)
      found = start;
    at = skipGap(text, endOfValue(text, start));
  }
  return found;
}

/// Adds an entry after the last of an object or list, and its comments. Returns the space that it
/// put before the entry: a line break and indentation if the closing bracket has its own line.
std::string append(std::string& text, size_t open, const std::string& entry) {
  size_t close = endOfValue(text, open) - 1, lastEnd = 0;
  for (size_t at = skipGap(text, open + 1); at != close; at = skipGap(text, lastEnd))
    lastEnd = endOfValue(text, at);
  size_t tail = text.find_last_not_of(" \t\r\n", close - 1) + 1;
  std::string gap = lastEnd ? " " : "";
  if (text.find('\n', tail) < close) {
    size_t line = text.rfind('\n', tail - 1) + 1;
    gap = (text.contains("\r\n") ? "\r\n" : "\n") +
          text.substr(line, text.find_first_not_of(" \t", line) - line) +
          (line <= open ? "  " : "");
  }
  text.insert(tail, gap + entry);
  if (lastEnd)
    text.insert(lastEnd, ",");
  return gap;
}

/// Where the object or list under `key` starts. Makes an empty one if something else is there.
size_t containerAt(std::string& text, size_t brace, const std::string& key, std::string brackets) {
  if (auto found = findValue(text, brace, key)) {
    if (text[*found] != brackets[0])
      text.replace(*found, endOfValue(text, *found) - *found, brackets);
    return *found;
  }
  std::string gap = append(text, brace, dumpJson(key) + ": " + brackets);
  size_t open = *findValue(text, brace, key);
  if (gap.size() > 1)
    text.insert(open + 1, gap);
  return open;
}

size_t root(std::string& text) {
  if (isBlankJson(text))
    text += text.empty() ? "{\n}\n" : "\n{\n}\n";
  return skipGap(text, 0);
}

} // namespace

bool isBlankJson(const std::string& text) { return skipGap(text, 0) == text.size(); }

void setMember(std::string& text, const std::vector<std::string>& keys, const Json& value) {
  size_t brace = root(text);
  for (const std::string& key : std::span(keys).first(keys.size() - 1))
    brace = containerAt(text, brace, key, "{}");
  if (auto found = findValue(text, brace, keys.back()))
    text.replace(*found, endOfValue(text, *found) - *found, dumpJson(value));
  else
    append(text, brace, dumpJson(keys.back()) + ": " + dumpJson(value));
}

void appendItem(std::string& text, const std::string& key, const Json& item) {
  size_t brace = root(text);
  append(text, containerAt(text, brace, key, "[]"), dumpJson(item));
}

} // namespace clscope
