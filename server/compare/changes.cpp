#include "server/compare/changes.h"

#include "protocol/codec.h"

#include <fmt/format.h>

#include <filesystem>

namespace clscope {
namespace {

using Leaves = std::map<std::string, Json>;

/// Names nested values as "bytesRead.global". A list is one value.
void gather(const Json& json, const std::string& name, Leaves& leaves) {
  if (!json.is_object())
    leaves[name] = json;
  else
    for (const auto& member : json.items())
      gather(member.value(), name.empty() ? member.key() : name + "." + member.key(), leaves);
}

/// Calls `visit(name, before, after)` for each value that differs. One that is missing is null.
void forEachChange(const Json& before, const Json& after, const auto& visit) {
  Leaves was, is;
  gather(before, "", was);
  gather(after, "", is);
  for (const auto& [name, value] : was)
    is.try_emplace(name);
  for (const auto& [name, value] : is)
    if (was[name] != value)
      visit(name, was[name], value);
}

std::vector<CountChange> countChanges(const Json& before, const Json& after) {
  std::vector<CountChange> changes;
  forEachChange(before, after, [&](const std::string& name, const Json& was, const Json& is) {
    auto count = [](const Json& json) {
      return json.is_number_integer() ? json.get<uint64_t>() : 0;
    };
    if (name != "line" && name != "share" && count(was) != count(is))
      changes.push_back({name, count(was), count(is)});
  });
  return changes;
}

void listSettings(const Launch& before, const Launch& after, CompareResult& result) {
  auto text = [](const Json& json) {
    return json.is_string() ? json.get<std::string>()
           : json.empty()   ? ""
                            : fmt::format("{:.80}", dumpJson(json));
  };
  forEachChange(encode(before), encode(after),
                [&](const std::string& name, const Json& was, const Json& is) {
                  if (text(was) != text(is) || was.is_array())
                    result.settings.push_back({name, text(was), text(is)});
                });
}

void listOutput(const Output& before, const Output& after, CompareResult& result) {
  auto shape = [](const Output& output) {
    return fmt::format("{} × {}", output.count, output.type);
  };
  auto [was, is] = std::ranges::mismatch(before.preview, after.preview);
  if (shape(before) != shape(after))
    result.outputs.push_back({after.name, shape(before), shape(after)});
  else if (was != before.preview.end() && is != after.preview.end())
    result.outputs.push_back(
        {fmt::format("{}[{}]", after.name, was - before.preview.begin()), *was, *is});
  else if (before.digest && after.digest && before.digest != after.digest)
    result.outputs.push_back({fmt::format("{}[{}…]", after.name, after.preview.size()),
                              "digest " + *before.digest, "digest " + *after.digest});
  else if ((!before.digest || !after.digest) && after.preview.size() < after.count)
    result.warnings.push_back(fmt::format("Only the first {} values of {} could be compared.",
                                          after.preview.size(), after.name));
}

void listOutputs(const SavedResult& before, const SavedResult& after, CompareResult& result) {
  for (const Output& output : before.outputs)
    if (!std::ranges::contains(after.outputs, output.name, &Output::name))
      result.outputs.push_back({output.name, output.type, ""});
  for (const Output& output : after.outputs)
    if (auto was = std::ranges::find(before.outputs, output.name, &Output::name);
        was != before.outputs.end())
      listOutput(*was, output, result);
    else
      result.outputs.push_back({output.name, "", output.type});
}

/// Two checkouts name one file differently, and the kernel's own file may have been copied.
std::string fileKey(const SavedResult& result, const std::string& file) {
  return result.launch && result.launch->source == file ? ""
                                                        : std::filesystem::path(file).filename();
}

struct CountedLine {
  std::string file;
  uint32_t line = 0;
  std::optional<std::string> text;
};
CLSCOPE_FIELDS(CountedLine, file, line, text)

/// Pairs equal keys in their order, among the items that have no partner yet.
class Pairing {
public:
  Pairing(size_t before, size_t after) : partners(after), taken(before) {}

  void by(const auto& keyBefore, const auto& keyAfter) {
    std::multimap<decltype(keyBefore(0)), size_t> free;
    for (size_t i = 0; i < taken.size(); ++i)
      if (!taken[i])
        free.emplace(keyBefore(i), i);
    for (size_t i = 0; i < partners.size(); ++i) {
      auto [match, end] = free.equal_range(keyAfter(i));
      if (partners[i] || match == end)
        continue;
      taken[*(partners[i] = match->second)] = true;
      free.erase(match);
    }
  }

  /// For each item after, the one before. For each item before, whether it has a partner.
  std::vector<std::optional<size_t>> partners;
  std::vector<bool> taken;
};

/// Lines are paired by their text, so that an edit above them is no change, and then by number.
void listLines(const SavedResult& before, const SavedResult& after, CompareResult& result) {
  auto was =
      decode<std::vector<CountedLine>>(before.lines, "the lines before", UnknownFields::ignore);
  auto is = decode<std::vector<CountedLine>>(after.lines, "the lines after", UnknownFields::ignore);
  Pairing pairing(was.size(), is.size());
  for (bool byText : {true, false}) {
    auto keyOf = [&](const SavedResult& side, const CountedLine& line) {
      return std::pair(fileKey(side, line.file),
                       byText && line.text ? *line.text : std::to_string(line.line));
    };
    pairing.by([&](size_t i) { return keyOf(before, was[i]); },
               [&](size_t i) { return keyOf(after, is[i]); });
  }
  for (size_t i = 0; i < is.size(); ++i) {
    auto partner = pairing.partners[i];
    result.lines.push_back(
        {is[i].file, is[i].line, partner ? std::optional(was[*partner].line) : std::nullopt,
         countChanges(partner ? before.lines[*partner] : Json(), after.lines[i])});
  }
  for (size_t i = 0; i < was.size(); ++i)
    if (!pairing.taken[i])
      result.lines.push_back({was[i].file, {}, was[i].line, countChanges(before.lines[i], {})});
  std::erase_if(result.lines, [](const LineChange& line) { return line.counts.empty(); });
}

/// A finding is the same if it only moved, or if only the figures in its message changed.
void listFindings(const SavedResult& before, const SavedResult& after, CompareResult& result) {
  Pairing pairing(before.findings.size(), after.findings.size());
  for (auto [byMessage, byLine] : {std::pair{true, true}, {true, false}, {false, true}}) {
    auto keyOf = [&](const SavedResult& side, size_t i) {
      const Finding& finding = side.findings[i];
      return std::tuple(fileKey(side, finding.file), finding.rule, byMessage ? finding.message : "",
                        byLine ? finding.line : 0);
    };
    pairing.by([&](size_t i) { return keyOf(before, i); },
               [&](size_t i) { return keyOf(after, i); });
  }
  for (size_t i = 0; i < after.findings.size(); ++i)
    if (!pairing.partners[i])
      result.newFindings.push_back(after.findings[i]);
  for (size_t i = 0; i < before.findings.size(); ++i)
    if (!pairing.taken[i])
      result.fixedFindings.push_back(before.findings[i]);
}

} // namespace

void listChanges(const SavedResult& before, const SavedResult& after, CompareResult& result) {
  if (before.launch && after.launch)
    listSettings(*before.launch, *after.launch, result);
  if (!before.outputs.empty() && !after.outputs.empty())
    listOutputs(before, after, result);
  if (before.totals.is_object() && after.totals.is_object())
    result.totals = countChanges(before.totals, after.totals);
  if (before.lines.is_array() && after.lines.is_array())
    listLines(before, after, result);
  listFindings(before, after, result);
}

} // namespace clscope
