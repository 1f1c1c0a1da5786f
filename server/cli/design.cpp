#include "server/cli/design.h"

#include "protocol/codec.h"
#include "server/cli/run.h"

namespace clscope {
namespace {

using Style = Terminal::Style;
using Rows = std::vector<Terminal::Row>;

constexpr size_t mostSnapshots = 10, mostReplicas = 8, mostLines = 40;

void printSnapshots(std::span<const Snapshot> snapshots, Terminal& terminal) {
  Rows rows;
  for (const Snapshot& snapshot : snapshots.last(std::min(snapshots.size(), mostSnapshots))) {
    uint64_t items = 0;
    for (const EndProfile& end : snapshot.ends)
      items += end.write ? 0 : end.items;
    rows.push_back({std::to_string(snapshot.number), formatDuration(snapshot.elapsedNs),
                    std::to_string(snapshot.launches),
                    snapshot.ends.empty() ? "" : formatCount(items),
                    std::string(nameOf(snapshot.cause))});
  }
  printHeading("Snapshots", "counts run from the design's start; the tables show the last",
               terminal);
  terminal.table("rrrrl", {"", "at", "launches", "items read", "cause"}, rows);
}

void printKernels(const Snapshot& snapshot, Terminal& terminal) {
  Rows rows;
  for (const ReplicaProfile& kernel : snapshot.kernels) {
    const auto& use = kernel.waitsOn;
    rows.push_back({kernel.name, kernel.autorun ? "autorun" : "",
                    use ? fmt::format("{} to {} {} at {}", use->blocking ? "waiting" : "polling",
                                      use->write ? "write" : "read", use->channel,
                                      placeOf(use->file, use->line))
                        : std::string(nameOf(kernel.state))});
  }
  terminal.line("\nKernels", Style::bold);
  terminal.table("lll", {}, rows);
}

void printChannels(const DesignProfile& design, Terminal& terminal) {
  std::vector<EndProfile> ends = design.snapshots.back().ends;
  std::ranges::sort(ends, {}, [](const EndProfile& end) {
    return std::tuple(end.channel, !end.write, end.line);
  });
  Rows rows;
  for (const EndProfile& end : ends)
    rows.push_back({end.channel, fmt::format("{} {}", end.kernel, end.write ? "writes" : "reads"),
                    placeOf(end.file, end.line), formatCount(end.items),
                    fmt::format("{} {}", formatCount(end.stalls), end.write ? "full " : "empty"),
                    end.averageDepth ? fmt::format("{:.1f}", *end.averageDepth) : "",
                    end.greatestDepth ? formatCount(*end.greatestDepth) : "",
                    end.capacity ? formatCount(*end.capacity) : ""});
  if (rows.empty())
    return;
  std::string mark = design.emulated ? "*" : "";
  printHeading("Channels", design.emulated ? "counted; * on the emulator" : "counted", terminal);
  terminal.table(
      "lllrrrrr",
      {"", "", "", "items", "stalls" + mark, "mean depth" + mark, "greatest" + mark, "declared"},
      rows);
  terminal.line("  " + design.method, Style::dim);
}

/// A table for one kernel, with a column for each replica.
void printLines(std::span<const ReplicaProfile> replicas, const std::vector<LineProfile>& source,
                Terminal& terminal) {
  auto shown = replicas.first(std::min(replicas.size(), mostReplicas));
  const std::vector<LineCount>& lines = replicas[0].lines;
  Terminal::Row header{""};
  for (const ReplicaProfile& replica : shown)
    header.push_back(replica.name);
  header.emplace_back();
  Rows rows;
  for (size_t i = 0; i < std::min(lines.size(), mostLines); ++i) {
    Terminal::Row& row = rows.emplace_back(Terminal::Row{placeOf(lines[i].file, lines[i].line)});
    for (const ReplicaProfile& replica : shown)
      row.push_back(formatCount(replica.lines[i].executions));
    row.push_back(shortened(std::ranges::find_if(source, [&](const LineProfile& line) {
                              return line.line == lines[i].line && line.file == lines[i].file;
                            })->text));
  }
  terminal.table("l" + std::string(shown.size(), 'r') + "l", header, rows);
  if (shown.size() < replicas.size() || rows.size() < lines.size())
    terminal.line(fmt::format("  of {} replicas and {} lines; see --json or --html",
                              replicas.size(), lines.size()),
                  Style::dim);
}

} // namespace

void printDesign(const ProfileResult& result, Terminal& terminal) {
  const DesignProfile& design = *result.design;
  const Snapshot& last = design.snapshots.back();
  printSnapshots(design.snapshots, terminal);
  printKernels(last, terminal);
  printChannels(design, terminal);
  if (!result.lines.empty())
    printHeading("Lines", "counted", terminal);
  for (std::span rest(last.kernels); !rest.empty();) {
    auto sameKernel = [&](const ReplicaProfile& other) {
      return other.name.substr(0, other.name.find('[')) ==
             rest[0].name.substr(0, rest[0].name.find('['));
    };
    size_t count = std::ranges::count_if(rest, sameKernel);
    if (!rest[0].lines.empty() && rest[0].state != KernelState::unlaunched)
      printLines(rest.first(count), result.lines, terminal);
    rest = rest.subspan(count);
  }
  if (design.vendor)
    printVendorCounters(*design.vendor, terminal);
}

void printVendorCounters(const VendorCounters& vendor, Terminal& terminal) {
  terminal.line("\nIntel's counters", Style::bold);
  terminal.line("  " + vendor.message, vendor.file ? Style::plain : Style::dim);
}

} // namespace clscope
