#include "protocol/messages/sanitize.h"
#include "server/cli/run.h"
#include "server/cli/subcommand.h"

namespace clscope {
namespace {

void printSanitized(const SanitizeResult& result, Terminal& terminal) {
  printPlan(result, terminal);
  if (!result.printed.empty())
    terminal.line("\n" + result.printed);
  printOutputs(result.outputs, terminal);
  terminal.line(fmt::format("\nChecked in {}{}: {}", formatDuration(result.checkedNs),
                            result.passes > 1 ? fmt::format(", over {} passes", result.passes) : "",
                            fmt::join(result.checked, ", ")));
  for (const Note& gap : result.unchecked)
    terminal.line(fmt::format("{}:{}:{}: not checked: {}", formatPath(gap.file), gap.line,
                              gap.column, gap.message),
                  Terminal::Style::dim);
  if (!hasErrors(result.findings))
    terminal.line(result.unchecked.empty() ? "No faults in this launch."
                                           : "No faults in what was checked.",
                  Terminal::Style::good);
}

const AddSubcommand sanitize({"sanitize", "Find memory and synchronisation faults on the device",
                              "clscope sanitize reduction.cl --global 4096 --local 64",
                              launchFlags() +
                                  Flags{{"--nan", "/nan", Flag::toggle, "",
                                         "Also find where NaNs and infinities arise"},
                                        {"--bounds-only", "/boundsOnly", Flag::toggle, "",
                                         "Skip races and uninitialized reads"},
                                        {"--shadow-limit", "/shadowLimit", Flag::number, "BYTES",
                                         "Use less shadow memory, in more passes"}},
                              typed(printSanitized)});

} // namespace
} // namespace clscope
