#include "server/targets/build_log.h"

#include <regex>
#include <sstream>

namespace clscope {
namespace {

/// A way of writing a message, and which group of the pattern holds each part. 0 is for none.
struct Form {
  std::regex pattern;
  int file, line, column, level, message;
};

const std::vector<Form>& forms() {
  static const std::string level = "(fatal error|catastrophic error|error|warning|note)";
  static const std::vector<Form> all{
      // PoCL
      {std::regex(level + R"(: (.*?):(\d{1,9}):(\d{1,9})(?: <Spelling=.*?>)?: (.*))"), 2, 3, 4, 1,
       5},
      // Clang, and so Intel, NVIDIA, AMD, Arm and Qualcomm
      {std::regex(R"((.*?):(\d{1,9}):(?:(\d{1,9}):)? )" + level + ": (.*)"), 1, 2, 3, 4, 5},
      // EDG, in older drivers from AMD
      {std::regex(R"re("(.*?)", line (\d{1,9}): )re" + level + "[^:]*: (.*)"), 1, 2, 0, 3, 4},
      // Vivante
      {std::regex(R"(\((\d{1,9}):(\d{1,9})\) ?: )" + level + " ?: (.*)"), 0, 1, 2, 3, 4}};
  return all;
}

/// A driver that honours #line names a file. One that does not counts lines of the whole text.
Location locationOf(const std::string& file, uint32_t line, uint32_t column,
                    const PreparedSource& source) {
  bool honoured = std::ranges::any_of(
      source.lines, [&](const LineOrigin& part) { return part.origin.file == file; });
  if (honoured || (!file.empty() && source.text.contains(" \"" + file + "\"\n")))
    return {file, line, column};
  auto part = std::ranges::upper_bound(source.lines, line, {}, &LineOrigin::line);
  if (part == source.lines.begin())
    return {};
  --part;
  return {part->origin.file, part->origin.line + line - part->line, column};
}

} // namespace

std::vector<Finding> findingsOfBuild(const BuiltProgram& built, const PreparedSource& source) {
  constexpr size_t maxFindings = 1000, maxLineLength = 2000;
  const Location start{source.lines.back().origin.file};
  std::vector<Finding> findings;
  std::istringstream log(built.log);
  for (std::string text; findings.size() < maxFindings && std::getline(log, text);) {
    text.resize(std::min(text.find('\r'), std::min(text.size(), maxLineLength)));
    std::smatch match;
    auto form = std::ranges::find_if(
        forms(), [&](const Form& form) { return std::regex_match(text, match, form.pattern); });
    if (form == forms().end())
      continue;
    auto part = [&](int group) { return group ? match.str(group) : ""; };
    auto number = [&](int group) { return uint32_t(std::max(std::stoi("0" + part(group)), 1)); };
    Location location =
        locationOf(part(form->file), number(form->line), number(form->column), source);
    std::string level = part(form->level), message = part(form->message);
    if (level != "note")
      findings.push_back({location.file.empty() ? start : location, "compile",
                          level == "warning" ? Severity::warning : Severity::error, message});
    else if (!findings.empty() && (location.file == part(form->file)))
      findings.back().notes.push_back({location, message});
  }
  if (!built.succeeded && !hasErrors(findings))
    findings.push_back({start, "compile", Severity::error, "the build failed:\n" + built.log});
  return findings;
}

} // namespace clscope
