#include "protocol/messages/tune.h"
#include "server/cli/run.h"
#include "server/cli/subcommand.h"

namespace clscope {
namespace {

using Style = Terminal::Style;

/// As the flags that would run it.
std::string flagsOf(const Variant& variant, const TuneResult& result) {
  std::vector<std::string> flags;
  for (const auto& [name, value] : variant.defines)
    flags.push_back(fmt::format("-D {}={}", name, decode<MacroValue>(value).c_str()));
  if (std::ranges::any_of(result.variants, [&](auto& v) { return v.global != variant.global; }))
    flags.push_back(fmt::format("--global {}", fmt::join(variant.global, ",")));
  if (!variant.local.empty())
    flags.push_back(fmt::format("--local {}", fmt::join(variant.local, ",")));
  else if (variant.position.empty())
    flags.emplace_back("(the driver's local size)");
  return fmt::to_string(fmt::join(flags, " "));
}

std::string howClosely(const Tolerance& tolerance) {
  std::vector<std::string> ways;
  for (const Json json = encode(tolerance); const auto& way : json.items())
    ways.push_back(fmt::format("{:.3g} {}", way.value().get<double>(), way.key()));
  return ways.empty() ? "exactly" : fmt::format("within {}", fmt::join(ways, " or "));
}

void printRanking(const TuneResult& result, Terminal& terminal) {
  std::vector<Terminal::Row> rows;
  for (const Variant& variant : result.variants) {
    bool isReference = variant.position == result.reference.position;
    if (variant.status != VariantStatus::measured || (rows.size() >= 10 && !isReference))
      continue;
    std::string remark = rows.empty() ? "best" : variant.tied ? "tied with the best" : "";
    if (isReference)
      remark += remark.empty() ? "reference" : ", reference";
    rows.push_back(
        {flagsOf(variant, result), formatDuration(variant.medianNs),
         fmt::format("{:.2f}×", double(variant.medianNs + 1) / double(result.best.medianNs + 1)),
         formatCount(variant.launches), remark});
  }
  terminal.line("\nFastest variants, measured by the device", Style::bold);
  terminal.table("lrrrl", {"", "time", "of best", "launches", ""}, rows);
}

void printRejected(const TuneResult& result, Terminal& terminal) {
  std::map<VariantStatus, std::vector<const Variant*>> rejected;
  for (const Variant& variant : result.variants)
    if (variant.status != VariantStatus::measured)
      rejected[variant.status].push_back(&variant);
  for (auto& [status, variants] : rejected) {
    terminal.line(fmt::format("\n{} {}", variants.size(), nameOf(status)), Style::warning);
    for (const Variant* variant : std::span(variants).first(std::min<size_t>(variants.size(), 3)))
      terminal.line(fmt::format("  {}: {}", flagsOf(*variant, result), *variant->reason));
  }
}

void printTune(const TuneResult& result, Terminal& terminal) {
  printPlan(result, terminal);
  printRanking(result, terminal);
  printRejected(result, terminal);

  std::string counts = fmt::format("\nTried {} variants in {}", formatCount(result.variants.size()),
                                   formatDuration(result.elapsedNs));
  if (result.resumed)
    counts += fmt::format(", {} of them before an interruption", formatCount(result.resumed));
  if (result.excluded)
    counts += fmt::format("; constraints and limits rule out {}", formatCount(result.excluded));
  if (result.untried)
    counts += fmt::format("; {} {}", formatCount(result.untried),
                          result.end == SearchEnd::converged
                              ? "are unlikely to win, and --exhaustive tries them"
                              : "are left");
  terminal.line(counts + ".");
  for (const auto& [name, tolerance] : result.tolerances)
    terminal.line(fmt::format("{} had to match the reference's {}.", name, howClosely(tolerance)),
                  Style::dim);
  for (const std::string& caveat : result.caveats)
    terminal.line(caveat, Style::warning);

  terminal.write("\nBest: " + flagsOf(result.best, result), Style::good);
  auto [ratio, low, high] = result.speedUp;
  terminal.line(
      result.best.position == result.reference.position ? ", which is the reference"
      : result.reference.tied
          ? ", tied with the reference"
          : fmt::format(", {:.2f}× as fast as the reference (99% interval {:.2f} to {:.2f})", ratio,
                        low, high));
  if (result.written)
    terminal.line("It is written to " + formatPath(*result.written));
}

Flags tuneFlags() {
  Flags own{
      {"--sweep", "/sweep", Flag::pairs, "MACRO=V1,V2,…",
       "Values to try; the first is the reference. Also local_x, local_y, local_z"},
      {"--constraint", "/constraints", Flag::list, "EXPRESSION", "Such as 'TILE % WORK == 0'"},
      {"--global", "/globalFormula", Flag::text, "X[,Y[,Z]]", "Numbers, or as in 'n/WORK,512'"},
      {"--local", "/localFormula", Flag::text, "X[,Y[,Z]]", "Numbers, or as in TILE,TILE"},
      {"--ignore", "/ignore", Flag::list, "NAME", "A buffer that may differ between variants"},
      {"--budget", "/budget", Flag::number, "SECONDS", "Time for the whole search"},
      {"--exhaustive", "/exhaustive", Flag::toggle, "", "Try even what is unlikely to win"},
      {"--fresh", "/fresh", Flag::toggle, "", "Do not resume an unfinished search"},
      {"--write", "/write", Flag::toggle, "", "Put the winner in FILE, a run file"},
      {"--jobs", "/jobs", Flag::number, "COUNT", "Builds at once on each target"},
      {"--target", "/targets", Flag::list, "TARGET", "Repeat it to spread the work over machines"}};
  Flags shared = launchFlags();
  std::erase_if(shared, [&](const Flag& flag) {
    return flag.names == "--repeat" || std::ranges::contains(own, flag.names, &Flag::names);
  });
  return own + shared;
}

const AddSubcommand tune({"tune", "Find the fastest work-group size and macro values",
                          "clscope tune matmul.cl --global 512,512 --sweep TILE=8,16,32",
                          tuneFlags(), typed(printTune)});

} // namespace
} // namespace clscope
