#include "server/analysis/rules.h"

#include "protocol/codec.h"
#include "server/workspace/files.h"

#include <boost/algorithm/string.hpp>

#include <filesystem>

namespace clscope {
namespace {

/// The lines of files, each read once.
class Lines {
public:
  explicit Lines(std::map<std::string, std::string> unsaved = {}) : unsaved_(std::move(unsaved)) {}

  const std::vector<std::string>& of(const std::string& path) {
    auto [lines, isNew] = files_.try_emplace(path);
    if (isNew)
      boost::split(lines->second,
                   unsaved_.contains(path) ? unsaved_[path] : readTextIfPresent(path).value_or(""),
                   [](char c) { return c == '\n'; });
    return lines->second;
  }

  std::string_view at(const std::string& path, uint32_t line) {
    return line >= 1 && line <= of(path).size() ? of(path)[line - 1] : std::string_view();
  }

private:
  std::map<std::string, std::string> unsaved_;
  std::map<std::string, std::vector<std::string>> files_;
};

/// A marker with no rule after it covers them all. A colon starts the reason.
bool switchesOff(std::string_view line, std::string_view marker, const std::string& rule) {
  size_t start = line.find(marker);
  if (start == line.npos || line.substr(start + marker.size()).starts_with('-'))
    return false;
  std::string_view list = line.substr(start + marker.size());
  std::vector<std::string> rules;
  boost::split(rules, list.substr(0, list.find_first_of(":*", 1)), boost::is_any_of(" \t\r,():"));
  std::erase(rules, "");
  return rules.empty() || std::ranges::count(rules, rule) > 0;
}

bool isIgnored(const Finding& finding, Lines& lines) {
  std::string_view above = lines.at(finding.file, finding.line - 1);
  bool isOnlyComment =
      above.substr(std::min(above.find_first_not_of(" \t"), above.size())).starts_with('/');
  return switchesOff(lines.at(finding.file, finding.line), "clscope-ignore", finding.rule) ||
         (isOnlyComment && switchesOff(above, "clscope-ignore", finding.rule)) ||
         std::ranges::any_of(lines.of(finding.file), [&](const std::string& line) {
           return switchesOff(line, "clscope-ignore-file", finding.rule);
         });
}

Json artifactOf(const std::string& file) {
  auto relative = std::filesystem::path(file).lexically_relative(std::filesystem::current_path());
  bool isInside = !relative.empty() && *relative.begin() != "..";
  std::string uri = isInside ? "" : "file://";
  for (unsigned char c : isInside ? relative.string() : file)
    uri += std::isalnum(c) || std::strchr("/-._~", c) ? std::string(1, char(c))
                                                      : fmt::format("%{:02X}", c);
  return {{"uri", uri}};
}

/// SARIF counts characters where findings count bytes.
size_t characterAt(const std::string& file, uint32_t line, uint32_t column, Lines& lines) {
  return column - std::ranges::count_if(lines.at(file, line).substr(0, column - 1),
                                        [](char byte) { return (byte & 0xC0) == 0x80; });
}

Json regionOf(const Location& place, Lines& lines) {
  return {{"startLine", place.line},
          {"startColumn", characterAt(place.file, place.line, place.column, lines)}};
}

Json sarifLocation(const Location& place, Lines& lines) {
  return {{"physicalLocation",
           {{"artifactLocation", artifactOf(place.file)}, {"region", regionOf(place, lines)}}}};
}

Json sarifFix(const Fix& fix, Lines& lines) {
  Json replacements;
  for (const Replacement& change : fix.replacements) {
    Json region = regionOf(change, lines);
    region["endLine"] = change.endLine;
    region["endColumn"] = characterAt(change.file, change.endLine, change.endColumn, lines);
    replacements.push_back(
        {{"deletedRegion", region}, {"insertedContent", {{"text", change.text}}}});
  }
  Json change{{"artifactLocation", artifactOf(fix.replacements.at(0).file)},
              {"replacements", replacements}};
  return {{"description", {{"text", fix.title}}}, {"artifactChanges", Json::array({change})}};
}

} // namespace

void applyRules(std::vector<Finding>& findings, const std::map<std::string, RuleLevel>& levels,
                const SourceInput& input) {
  Lines lines(input.unsaved);
  std::vector<Finding> kept;
  for (Finding& finding : findings) {
    // Code that does not compile has not been checked, and no setting may hide that.
    if (finding.rule != "compile" || finding.severity != Severity::error) {
      auto level = levels.find(finding.rule);
      if ((level != levels.end() && level->second == RuleLevel::off) || isIgnored(finding, lines))
        continue;
      if (level != levels.end())
        finding.severity = level->second == RuleLevel::hint      ? Severity::hint
                           : level->second == RuleLevel::warning ? Severity::warning
                                                                 : Severity::error;
    }
    if (std::ranges::none_of(kept, [&](const Finding& other) {
          return static_cast<const Location&>(other) == finding && other.rule == finding.rule &&
                 other.severity == finding.severity &&
                 (other.message == finding.message ||
                  (finding.rule != "compile" && finding.rule != "device-limit"));
        }))
      kept.push_back(std::move(finding));
  }
  std::ranges::sort(kept, {}, [](const Finding& finding) {
    return std::tie(finding.file, finding.line, finding.column, finding.message);
  });
  findings = std::move(kept);
}

std::string sarifOf(const std::vector<Finding>& findings) {
  Lines lines;
  Json results = Json::array(), rules = Json::array();
  for (const Finding& finding : findings) {
    if (Json rule{{"id", finding.rule}}; std::find(rules.begin(), rules.end(), rule) == rules.end())
      rules.push_back(rule);
    Json result{{"ruleId", finding.rule},
                {"level", finding.severity == Severity::hint ? "note" : nameOf(finding.severity)},
                {"message", {{"text", finding.message}}},
                {"locations", Json::array({sarifLocation(finding, lines)})}};
    for (const Note& note : finding.notes) {
      Json related = sarifLocation(note, lines);
      related["id"] = result["relatedLocations"].size();
      related["message"]["text"] = note.message;
      result["relatedLocations"].push_back(related);
    }
    for (const Fix& fix : finding.fixes)
      result["fixes"].push_back(sarifFix(fix, lines));
    results.push_back(result);
  }
  Json run{
      {"tool", {{"driver", {{"name", "clscope"}, {"version", CLSCOPE_VERSION}, {"rules", rules}}}}},
      {"columnKind", "unicodeCodePoints"},
      {"results", results}};
  return dumpJson({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                   {"version", "2.1.0"},
                   {"runs", Json::array({run})}},
                  2) +
         "\n";
}

} // namespace clscope
