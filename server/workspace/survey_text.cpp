#include "server/workspace/survey.h"

#include <boost/algorithm/string/find.hpp>

namespace clscope {
namespace {

using editor::Kind;
using std::string_view;
constexpr size_t npos = string_view::npos;

bool isWordByte(char c) { return std::isalnum(uint8_t(c)) || c == '_'; }

string_view wordAt(string_view text, size_t at) {
  text.remove_prefix(std::min(at, text.size()));
  return {text.begin(), std::ranges::find_if_not(text, isWordByte)};
}

size_t afterSpaces(string_view text, size_t at) {
  return std::min(text.find_first_not_of(" \t", at), text.size());
}

editor::Range rangeIn(string_view text, string_view part) {
  return {uint32_t(part.begin() - text.begin()), uint32_t(part.end() - text.begin())};
}

/// The names of sources and headers anywhere in the text, without their folders.
void addFileNames(string_view text, std::vector<std::string>& names) {
  for (size_t dot = 0; (dot = text.find('.', dot)) != npos; ++dot) {
    size_t begin = text.find_last_of("/\\\"'<(: \t\n", dot) + 1;
    string_view name = text.substr(begin, dot + 1 + wordAt(text, dot + 1).size() - begin);
    if (isKernelSource(name) || isHeader(name))
      names.emplace_back(name);
  }
}

/// Finds the names that are defined outside braces, by the punctuation that follows them.
class SourceScanner {
public:
  explicit SourceScanner(string_view text) : text_(text) {}

  SurveyedFile scan() {
    while (at_ < text_.size()) {
      char c = text_[at_];
      if (c == '/' && text_.substr(at_, 2) == "//") {
        skipPast("\n", 2);
      } else if (c == '/' && text_.substr(at_, 2) == "/*") {
        skipPast("*/", 2);
      } else if (c == '#') {
        directive();
      } else if (c == '"' || c == '\'') {
        for (++at_; at_ < text_.size() && text_[at_] != c && text_[at_] != '\n';)
          at_ += text_[at_] == '\\' ? 2 : 1;
        ++at_;
      } else if (braces_ > 0) {
        braces_ += (c == '{') - (c == '}');
        ++at_;
      } else if (isWordByte(c)) {
        word(wordAt(text_, at_));
      } else {
        punctuation(text_[at_++]);
      }
    }
    return std::move(file_);
  }

private:
  void skipPast(string_view end, size_t from) {
    at_ = std::min(text_.find(end, at_ + from), text_.size()) + end.size();
  }

  void define(string_view name, Kind kind) {
    if (!name.empty() && !std::isdigit(uint8_t(name[0])))
      file_.definitions.push_back({rangeIn(text_, name), std::string(name), kind});
  }

  void directive() {
    size_t begin = afterSpaces(text_, at_ + 1);
    string_view name = wordAt(text_, begin);
    string_view line = text_.substr(begin, text_.find('\n', begin) - begin);
    string_view operand = wordAt(line, afterSpaces(line, name.size()));
    if (name == "define") {
      define(operand, Kind::macro);
      macroLines_[operand] = line;
    } else if (name == "include") {
      addFileNames(line, file_.mentions);
      addFileNames(macroLines_[operand], file_.mentions);
    }
    // Each branch may open the same brace.
    if (name.starts_with("if"))
      bracesAtIf_.push_back(braces_);
    else if (name.starts_with("el") && !bracesAtIf_.empty())
      braces_ = bracesAtIf_.back();
    else if (name == "endif" && !bracesAtIf_.empty())
      bracesAtIf_.pop_back();
    do
      skipPast("\n", 0);
    while (at_ < text_.size() &&
           (text_.substr(0, at_).ends_with("\\\n") || text_.substr(0, at_).ends_with("\\\r\n")));
  }

  void word(string_view name) {
    at_ += name.size();
    if (parentheses_ > 0 || name.starts_with("__attribute"))
      return;
    now_.isTypedef |= name == "typedef";
    now_.isKernel |= name == "kernel" || name == "__kernel" || name.starts_with("KERNEL");
    now_.isTag = now_.last == "struct" || now_.last == "union" || now_.last == "enum";
    now_.last = name;
  }

  void punctuation(char c) {
    if (c == '(' && parentheses_++ == 0 && !now_.isInitialised) {
      now_.function = now_.last;
    } else if (c == ')') {
      parentheses_ = std::max(parentheses_ - 1, 0);
    } else if (c == '{') {
      braces_ = 1;
      parentheses_ = 0;
      if (now_.isTag) {
        define(std::exchange(now_.last, {}), Kind::record);
      } else if (!now_.function.empty() && !now_.isInitialised && !now_.isTypedef) {
        define(now_.function, now_.isKernel ? Kind::kernel : Kind::function);
        now_ = {};
      }
      now_.function = now_.last = {};
    } else if (parentheses_ == 0 && (c == ';' || c == '=' || c == '[')) {
      if (!now_.isInitialised && !now_.isTag && now_.function != now_.last)
        define(now_.last, now_.isTypedef ? Kind::type : Kind::variable);
      else if (!now_.isInitialised && now_.isTypedef)
        define(now_.last, Kind::type);
      now_.isInitialised = true;
      if (c == ';')
        now_ = {};
    }
  }

  string_view text_;
  size_t at_ = 0;
  int braces_ = 0, parentheses_ = 0;
  std::vector<int> bracesAtIf_;
  /// A macro may hold the name of a file to include.
  std::map<string_view, string_view> macroLines_;
  /// Of the declaration being read.
  struct {
    string_view last, function;
    bool isTypedef = false, isKernel = false, isTag = false, isInitialised = false;
  } now_;
  SurveyedFile file_;
};

string_view literalAt(string_view text, size_t at) {
  text.remove_prefix(std::min(at, text.size()));
  return {text.begin(), std::ranges::find_if_not(
                            text, [](char c) { return isWordByte(c) || c == '.' || c == '-'; })};
}

/// The number in `name = 16` or `#define name 16`.
std::optional<std::string> constantNamed(string_view text, string_view name) {
  for (size_t at = 0; !name.empty() && (at = text.find(name, at)) != npos; ++at) {
    if ((at > 0 && isWordByte(text[at - 1])) || wordAt(text, at) != name)
      continue;
    size_t next = afterSpaces(text, at + name.size());
    if (text.substr(next, 1) == "=")
      next = afterSpaces(text, next + 1);
    else if (!text.substr(0, at).ends_with("define "))
      continue;
    string_view value = literalAt(text, next);
    string_view after = text.substr(afterSpaces(text, next + value.size()), 1);
    if (!value.empty() && std::isdigit(uint8_t(value[0])) && after.find_first_of("*+<") == npos)
      return std::string(value);
  }
  return std::nullopt;
}

/// The variable in "{size}", `" + std::to_string(size)` or `%d", size`, which starts at `at`.
string_view variableAt(string_view text, size_t at) {
  string_view line = text.substr(at, std::min<size_t>(text.find('\n', at) - at, 200));
  if (line.starts_with('%') || line.starts_with("{}")) {
    size_t lineStart = text.rfind('\n', at) + 1, quote = line.find_first_of("\"'");
    string_view before = text.substr(lineStart, at - lineStart);
    line.remove_prefix(std::min(quote, line.size()));
    if (line.starts_with("\".format"))
      line.remove_prefix(8);
    line.remove_prefix(std::min(line.find_first_not_of("\"'%,( "), line.size()));
    for (auto earlier = std::ranges::count(before, text[at]); earlier > 0; --earlier)
      line.remove_prefix(line.contains(',') ? line.find(',') + 1 : line.size());
  }
  line.remove_prefix(std::min(line.find_first_not_of("\"'{$+< "), line.size()));
  line = line.substr(0, line.find_first_of(",)};+<\" "));
  return wordAt(line, line.find_last_of("(.") + 1);
}

} // namespace

std::optional<editor::Range> findWord(string_view text, const std::string& name) {
  auto isWord = [&](size_t at) {
    return at < text.size() && (std::isalnum(uint8_t(text[at])) || text[at] == '_');
  };
  for (size_t at = 0; at < text.size(); ++at)
    if (text[at] == '/' && text.substr(at, 2) == "//")
      at = std::min(text.find('\n', at), text.size());
    else if (text[at] == '/' && text.substr(at, 2) == "/*")
      at = std::min(text.find("*/", at + 2), text.size()) + 1;
    else if (text[at] == name[0] && text.substr(at).starts_with(name) && !isWord(at - 1) &&
             !isWord(at + name.size()))
      return editor::Range{uint32_t(at), uint32_t(at + name.size())};
  return std::nullopt;
}

SurveyedFile surveySource(string_view text) { return SourceScanner(text).scan(); }

SurveyedFile surveyHostCode(string_view text) {
  SurveyedFile file;
  if (!text.contains("-D") && !text.contains(".cl"))
    return file;
  if (!text.contains(".cl") && !text.contains("clBuild") && !text.contains("cl::") &&
      !text.contains("CL") && !boost::ifind_first(text, "opencl"))
    return file;
  for (size_t at = 0; (at = text.find(".cl", at)) != npos; ++at) {
    size_t begin = text.find_last_of("/\\\"'<(: \t\n", at) + 1;
    addFileNames(text.substr(begin, at + 8 - begin), file.mentions);
  }
  for (size_t at = 1; (at = text.find("-D", at)) != npos; ++at) {
    string_view name = wordAt(text, afterSpaces(text, at + 2));
    if (name.empty() || std::isdigit(uint8_t(name[0])) ||
        !string_view("\"'` \t").contains(text[at - 1]))
      continue;
    HostMacro macro{rangeIn(text, name), std::string(name), "1"};
    if (text.substr(macro.end, 1) == "=") {
      string_view literal = literalAt(text, macro.end + 1);
      string_view format = text.substr(macro.end + 1, 6);
      macro.isFloat =
          format.starts_with('%') && format.find_first_of("efg") < format.find_first_of("dius \"'");
      macro.value = literal.empty() ? constantNamed(text, variableAt(text, macro.end + 1))
                                    : std::string(literal);
    }
    file.macros.push_back(std::move(macro));
  }
  return file;
}

} // namespace clscope
