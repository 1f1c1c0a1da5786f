#include "server/commands/registry.h"
#include "server/compare/changes.h"
#include "server/compare/timing.h"

#include <fmt/format.h>

namespace clscope {
namespace {

ComparedSide sideOf(const SavedRuns& saved) {
  const SavedResult& run = saved.runs.back();
  return {saved.name, run.method, run.launch ? run.launch->kernel : std::nullopt, run.device,
          uint32_t(saved.runs.size())};
}

void addWarnings(const SavedRuns& before, const SavedRuns& after, CompareResult& result) {
  std::vector<std::string> devices;
  for (const SavedRuns* side : {&before, &after}) {
    for (const SavedResult& run : side->runs) {
      if (!run.device)
        continue;
      std::string device = fmt::format("{} ({} units, driver {})", run.device->name,
                                       run.device->computeUnits, run.device->driverVersion);
      if (!std::ranges::contains(devices, device))
        devices.push_back(device);
    }
    for (const std::string& caveat : side->runs.back().caveats)
      result.warnings.push_back(
          fmt::format("{}: {}", side == &before ? "Before" : "After", caveat));
  }
  if (devices.size() > 1)
    result.warnings.push_back(fmt::format("The devices differ: {}.", fmt::join(devices, " and ")));
  if (result.before.method != result.after.method)
    result.warnings.push_back(fmt::format(
        "The results come from different commands, {} and {}, which find different things.",
        result.before.method, result.after.method));
}

CompareResult compare(const Context&, const CompareRequest& request) {
  if (request.failIfSlower && *request.failIfSlower < 0)
    fail(Blame::input, "read the request", "the allowed slow-down is below zero",
         "Give a percentage, as in --fail-if-slower 5.");
  SavedRuns before = loadRuns(request.before, "before"), after = loadRuns(request.after, "after");
  CompareResult result{.before = sideOf(before), .after = sideOf(after)};
  addWarnings(before, after, result);
  listChanges(before.runs.back(), after.runs.back(), result);

  if (const SavedRuns& untimed = before.runs[0].time ? after : before; !untimed.runs[0].time) {
    result.summary = fmt::format("Times are not compared, since a result of {} has none",
                                 untimed.runs[0].method);
    if (request.failIfSlower)
      fail(Blame::input, "compare the times", untimed.name + " holds no time",
           "With --fail-if-slower, give results of run or profile.");
    return result;
  }
  compareTimes(before, after, result);
  if (request.failIfSlower && result.change == TimeChange::slower &&
      100 * (1 / result.speedUp->ratio - 1) > *request.failIfSlower)
    result.findings.push_back(
        {after.runs.back().definition, "slower", Severity::error,
         fmt::format("{} is {}, and {:g}% is allowed", result.after.kernel.value_or("the kernel"),
                     result.summary, *request.failIfSlower)});
  return result;
}

const Command<CompareRequest> compareCommand(compare);

} // namespace
} // namespace clscope
