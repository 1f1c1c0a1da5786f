#include "server/workspace/words.h"

#include <utility>

namespace clscope {

std::optional<std::vector<std::string>> shellWordsOf(std::string_view command) {
  std::vector<std::string> words;
  bool inWord = false;
  char quote = 0;
  for (size_t i = 0; i < command.size(); ++i) {
    char c = command[i];
    if (!quote && std::isspace(static_cast<unsigned char>(c))) {
      inWord = false;
      continue;
    }
    if (!std::exchange(inWord, true))
      words.emplace_back();
    char next = i + 1 < command.size() ? command[i + 1] : '\0';
    if (quote ? c == quote : c == '"' || c == '\'')
      quote = quote ? '\0' : c;
    else if (c == '\\' && next && (!quote || (quote == '"' && (next == '"' || next == '\\'))))
      words.back() += command[++i];
    else
      words.back() += c;
  }
  return quote ? std::nullopt : std::optional(std::move(words));
}

} // namespace clscope
