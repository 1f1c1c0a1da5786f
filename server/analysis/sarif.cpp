#include "server/analysis/sarif.h"

#include "protocol/codec.h"
#include "server/analysis/lines.h"

#include <filesystem>

namespace clscope {
namespace {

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
