#include "protocol/messages/profile.h"
#include "server/cli/design.h"
#include "server/cli/run.h"
#include "server/cli/subcommand.h"

namespace clscope {
namespace {

using Style = Terminal::Style;
using Rows = std::vector<Terminal::Row>;

constexpr size_t mostRows = 20;

/// The heaviest items, in their own order.
template <class T> std::vector<T> heaviest(std::vector<T> items, auto weight) {
  std::vector<double> weights;
  for (const T& item : items)
    weights.push_back(double(std::invoke(weight, item)));
  std::ranges::sort(weights, std::greater());
  double cutOff = weights.size() > mostRows ? weights[mostRows - 1] : 0;
  std::erase_if(items, [&](const T& item) { return double(std::invoke(weight, item)) < cutOff; });
  items.resize(std::min(items.size(), mostRows));
  return items;
}

std::string sparkline(const std::vector<double>& values) {
  static constexpr const char* bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  double highest = values.empty() ? 0 : std::ranges::max(values);
  std::string line;
  for (double value : values)
    line += bars[value > 0 ? size_t(std::ceil(value / highest * 8)) : 0];
  return "|" + line + "|";
}

std::string sparkline(const std::vector<Bin>& bins) {
  std::vector<double> values;
  for (const Bin& bin : bins)
    values.push_back(bin.value);
  return sparkline(values);
}

void printVerdict(const Verdict& verdict, Terminal& terminal) {
  printHeading("Verdict", std::string(nameOf(verdict.origin)), terminal);
  terminal.line("  " + verdict.limit);
  Rows rows;
  for (const Note& line : verdict.lines)
    rows.push_back({placeOf(line.file, line.line), line.message});
  for (const std::string& advice : verdict.advice)
    rows.push_back({"Try", advice});
  terminal.table("ll", {}, rows);
}

void printLines(const ProfileResult& result, Terminal& terminal) {
  auto shown = [](uint64_t bytes) { return bytes ? formatBytes(bytes) : ""; };
  Rows rows;
  for (const LineProfile& line : heaviest(result.lines, &LineProfile::share)) {
    uint64_t operations = line.integerOperations + line.floatOperations + line.specialOperations;
    rows.push_back({placeOf(line.file, line.line), fmt::format("{:.0f}%", line.share * 100),
                    formatCount(line.executions), operations ? formatCount(operations) : "",
                    shown(line.bytesMoved("global") + line.bytesMoved("image")),
                    shown(line.bytesMoved("local")), shortened(line.text)});
  }
  printHeading("Lines", "counted; the cost is modelled", terminal);
  terminal.table("lrrrrrl", {"", "cost", "executions", "operations", "global", "local", ""}, rows);
}

void printWarps(const ProfileResult& result, Terminal& terminal) {
  const Sampling& sampling = result.sampling;
  std::string origin =
      fmt::format("{} for warps of {}, in {} of {} groups", nameOf(sampling.origin),
                  sampling.warpSize, sampling.sampledGroups, formatCount(sampling.groups));
  auto percent = [](uint64_t part, uint64_t whole) {
    return whole ? fmt::format("{:.0f}%", 100.0 * double(part) / double(whole)) : "-";
  };
  Rows rows;
  for (const BranchProfile& branch : heaviest(result.branches, &BranchProfile::executions)) {
    auto loop =
        std::ranges::find_if(result.loops, [&](const Location& where) { return where == branch; });
    bool entered = loop != result.loops.end() && loop->entries;
    rows.push_back(
        {placeOf(branch.file, branch.line), percent(branch.taken, branch.executions),
         entered ? fmt::format("{:.1f}", double(loop->iterations) / double(loop->entries)) : "",
         percent(branch.warpSplits, branch.warpVisits), shortened(branch.text)});
  }
  if (!rows.empty()) {
    printHeading("Branches", "counted; splits are " + origin, terminal);
    terminal.table("lrrrl", {"", "taken", "trips", "splits", ""}, rows);
  }
  rows.clear();
  for (const AccessProfile& access : heaviest(result.accesses, [](const auto& a) {
         return double(a.executions) * a.transactions.value_or(0);
       }))
    if (access.transactions)
      rows.push_back({placeOf(access.file, access.line),
                      fmt::format("{} {}", nameOf(access.space), access.write ? "write" : "read"),
                      fmt::format("{:.1f}", *access.transactions),
                      fmt::format("{:.1f}", *access.idealTransactions), shortened(access.text)});
  if (!rows.empty()) {
    printHeading("Memory", origin, terminal);
    terminal.table("llrrl", {"", "", "transactions", "ideal", ""}, rows);
  }
}

void printViews(const ProfileResult& result, Terminal& terminal) {
  auto originOf = [](const View& view) {
    return fmt::format("{}, in {}", nameOf(view.origin), view.unit);
  };
  auto upTo = [](const std::vector<Bin>& bins) {
    return fmt::format("0 to {}", formatCount(bins.back().to - 1));
  };
  const ExecutionUnitsView& units = result.executionUnits;
  std::vector<double> busy;
  for (const UnitLoad& unit : units.units)
    busy.push_back(100 * unit.busy / units.span);
  auto [fewest, most] = std::ranges::minmax(units.units, {}, &UnitLoad::groups);
  printHeading("Execution units", originOf(units), terminal);
  auto range = [](long long low, long long high) {
    return low == high ? std::to_string(low) : fmt::format("{} to {}", low, high);
  };
  terminal.line(
      fmt::format("  {} units, each with {} groups and busy for {}% of the time  {}", busy.size(),
                  range(fewest.groups, most.groups),
                  range(std::llround(std::ranges::min(busy)), std::llround(std::ranges::max(busy))),
                  sparkline(busy)));

  const TicksPerThreadView& ticks = result.ticksPerThread;
  printHeading("Ticks per thread", originOf(ticks), terminal);
  terminal.table(
      "lll", {},
      {{"time, by active threads", upTo(ticks.timeAtThreads), sparkline(ticks.timeAtThreads)},
       {"threads, by duration", upTo(ticks.durations), sparkline(ticks.durations)}});
  const auto& active = result.threadsPerTime.active;
  printHeading("Threads per time", originOf(result.threadsPerTime), terminal);
  terminal.line(fmt::format("  up to {:.0f} active, from {}  {}",
                            std::ranges::max(active, {}, &Bin::value).value, upTo(active),
                            sparkline(active)));

  Rows rows;
  for (const SiteLatency& site :
       heaviest(result.latency.sites, [](const auto& s) { return s.mean * double(s.samples); }))
    rows.push_back({placeOf(site.file, site.line), formatCount(std::llround(site.mean)),
                    shortened(site.text)});
  printHeading("Latency", originOf(result.latency), terminal);
  terminal.table("lrl", {}, rows);
  if (rows.empty())
    terminal.line("  " + result.latency.method);
}

void printProfile(const ProfileResult& result, Terminal& terminal) {
  printPlan(result, terminal);
  printVerdict(result.verdict, terminal);
  printMeasurements(result, terminal);
  if (result.design)
    return printDesign(result, terminal);
  if (result.roofline) {
    printHeading("Roofline", "counted work and measured peaks, held against a model", terminal);
    terminal.line("  " + result.roofline->summary);
    terminal.line("  " + result.roofline->caveat, Style::dim);
  }
  printLines(result, terminal);
  printWarps(result, terminal);
  printViews(result, terminal);
}

const AddSubcommand
    profile({"profile", "Count, sample and time a kernel line by line on the device",
             "clscope profile matmul.cl --html report.html",
             launchFlags() + Flags{{"--no-clock", "/noClock", Flag::toggle, "",
                                    "Use counts and ordering, not the device's clock"},
                                   {"--warp-size", "/warpSize", Flag::number, "LANES",
                                    "Model warps of this size"},
                                   {"--every", "/every", Flag::number, "SECONDS",
                                    "Take snapshots of an FPGA design at intervals"},
                                   {"--duration", "/duration", Flag::number, "SECONDS",
                                    "Let a design run this long, whether or not it ends"},
                                   {"--watch", "/watch", Flag::toggle, "",
                                    "Keep a design running, and take a snapshot at each Enter"}},
             typed(printProfile)});

} // namespace
} // namespace clscope
