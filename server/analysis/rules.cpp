#include "server/analysis/rules.h"

#include "protocol/failure.h"
#include "server/analysis/lines.h"

#include <boost/algorithm/string.hpp>

namespace clscope {
namespace {

constexpr std::string_view knownRules[] = {
    "accidental-double",  "autorun-kernel",  "bank-conflict",
    "barrier-divergence", "channel-balance", "channel-deadlock",
    "channel-ends",       "comma-vector",    "compile",
    "data-race",          "device-limit",    "extension-call",
    "host-code",          "kernel-argument", "kernel-name",
    "late-widening",      "not-analysed",    "out-of-bounds",
    "private-array",      "register-spill",  "run-file",
    "sampler-mismatch",   "select-mask",     "strided-access",
    "uninitialized-read", "vector-true"};

/// A marker with no rule after it covers them all. A colon starts the reason.
bool switchesOff(std::string_view line, std::string_view marker, const std::string& rule) {
  size_t start = line.find(marker);
  if (start == line.npos || line.substr(start + marker.size()).starts_with('-'))
    return false;
  std::string_view list = line.substr(start + marker.size());
  std::vector<std::string> rules;
  boost::split(rules, list.substr(0, list.find_first_of(":*", 1)), boost::is_any_of(" \t\r,():"));
  std::erase(rules, "");
  return rules.empty() || std::ranges::contains(rules, rule);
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

} // namespace

void applyRules(std::vector<Finding>& findings, const ResolvedSettings& settings,
                const SourceInput& input) {
  const auto& levels = settings.rules;
  for (const auto& [rule, level] : levels)
    if (!std::ranges::contains(knownRules, rule))
      fail(Blame::input, "read " + *settings.configPath,
           fmt::format("{} sets the rule \"{}\", which does not exist", *settings.configPath, rule),
           fmt::format("Use one of: {}.", fmt::join(knownRules, ", ")));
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

} // namespace clscope
