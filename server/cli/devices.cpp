#include "protocol/messages/doctor.h"
#include "protocol/messages/targets.h"
#include "server/cli/subcommand.h"

namespace clscope {
namespace {

using Style = Terminal::Style;

void printProblems(const std::vector<Failure>& problems, Terminal& terminal) {
  for (const Failure& problem : problems) {
    terminal.write("warning: ", Style::warning);
    terminal.line(fmt::format("{}\n  fix: {}", problem.cause, problem.fix));
  }
}

void printDevices(const DevicesResult& result, Terminal& terminal) {
  for (const Platform& platform : result.platforms) {
    std::vector<Terminal::Row> rows;
    for (const Device& device : platform.devices)
      rows.push_back({std::to_string(device.index), device.name, std::string(nameOf(device.type)),
                      std::to_string(device.computeUnits), formatBytes(device.globalMemoryBytes),
                      formatBytes(device.localMemoryBytes), std::to_string(device.maxWorkGroupSize),
                      device.languageVersion, device.driverVersion});
    terminal.line(platform.name, Style::bold);
    terminal.table(
        "rllrrrrll",
        {"#", "device", "type", "units", "memory", "local", "group", "language", "driver"}, rows);
  }
  printProblems(result.problems, terminal);
}

void printDoctor(const DoctorResult& result, Terminal& terminal) {
  for (const DoctorStep& step : result.steps) {
    terminal.write("ok  ", Style::good);
    terminal.line(fmt::format("{:<13} {}", step.name, step.saw));
  }
  printProblems(result.problems, terminal);
  if (result.error)
    terminal.failure(*result.error);
}

void printTargets(const TargetsResult& result, Terminal& terminal) {
  std::vector<Terminal::Row> rows;
  for (const NamedTarget& target : result.targets)
    rows.push_back({target.name, target.address});
  terminal.table("ll", {"name", "address"}, rows);
  terminal.line("Targets are named in " + result.file, Style::dim);
}

const AddSubcommand targets({"targets",
                             "List the targets that you have named",
                             "clscope targets",
                             {},
                             typed(printTargets)});

const AddSubcommand devices({"devices", "List the platforms and their devices",
                             "clscope devices --json", placementFlags(), typed(printDevices)});

const AddSubcommand doctor({"doctor", "Check each step from here to a timed kernel",
                            "clscope doctor --target ssh://root@board", placementFlags(),
                            typed(printDoctor), [](const Json& result) {
                              auto error = decode<DoctorResult>(result).error;
                              return error ? int(error->blame) + 1 : 0;
                            }});

} // namespace
} // namespace clscope
