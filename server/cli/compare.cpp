#include "protocol/messages/compare.h"

#include "server/cli/subcommand.h"

namespace clscope {
namespace {

using Style = Terminal::Style;

Terminal::Row rowOf(const char* label, const ComparedSide& side) {
  return {label, side.medianNs ? formatDuration(*side.medianNs) : "", side.kernel.value_or(""),
          formatPath(side.name) + (side.runs > 1 ? fmt::format(", {} runs", side.runs) : "")};
}

void printSection(const char* title, const std::vector<Terminal::Row>& rows, Terminal& terminal) {
  if (rows.empty())
    return;
  terminal.line(fmt::format("\n{}", title), Style::bold);
  terminal.table("lrr", {"", "before", "after"}, rows);
}

std::vector<Terminal::Row> rowsOf(const std::vector<Difference>& differences) {
  std::vector<Terminal::Row> rows;
  for (const auto& [what, before, after] : differences)
    rows.push_back({what, before, after});
  return rows;
}

std::vector<Terminal::Row> countRows(const CompareResult& result) {
  std::vector<Terminal::Row> rows;
  auto add = [&](const std::string& place, const std::vector<CountChange>& counts) {
    for (const auto& [what, before, after] : counts)
      rows.push_back({place + " " + what, formatCount(before), formatCount(after)});
  };
  add("all", result.totals);
  for (const LineChange& line : result.lines)
    add(fmt::format("{}:{}{}", formatPath(line.file), line.line ? *line.line : *line.lineBefore,
                    !line.line         ? " (gone)"
                    : !line.lineBefore ? " (new)"
                                       : ""),
        line.counts);
  return rows;
}

void printCompare(const CompareResult& result, Terminal& terminal) {
  terminal.table("lrll", {}, {rowOf("before", result.before), rowOf("after", result.after)});
  terminal.line("\n" + result.summary, result.change == TimeChange::faster   ? Style::good
                                       : result.change == TimeChange::slower ? Style::error
                                                                             : Style::bold);
  if (!result.basis.empty())
    terminal.line(result.basis, Style::dim);
  for (const std::string& warning : result.warnings)
    terminal.line(warning, Style::warning);
  printSection("Changed settings", rowsOf(result.settings), terminal);
  printSection("Changed outputs, at their first difference", rowsOf(result.outputs), terminal);
  printSection("Changed counts", countRows(result), terminal);
  for (auto [title, findings] : {std::pair{"\nFindings that are gone", &result.fixedFindings},
                                 {"\nNew findings", &result.newFindings}}) {
    if (findings->empty())
      continue;
    terminal.line(title, Style::bold);
    terminal.findings(*findings);
  }
}

const AddSubcommand compare({"compare",
                             "Set two saved results side by side",
                             "clscope compare before.json after.json --fail-if-slower 5",
                             {{"BEFORE", "/before", Flag::text, "",
                               "A result saved with --output, or a folder of repeated runs"},
                              {"AFTER", "/after", Flag::text, "", "The same, after the change"},
                              {"--fail-if-slower", "/failIfSlower", Flag::number, "PERCENT",
                               "Exit with 1 if slower beyond noise, and by more than this"}},
                             typed(printCompare)});

} // namespace
} // namespace clscope
