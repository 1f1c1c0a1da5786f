#include "protocol/messages/sanitize.h"
#include "server/commands/registry.h"
#include "server/observe/checking.h"
#include "server/observe/sizing.h"

#include <fmt/format.h>

namespace clscope {
namespace {

void addCost(const Checked& checked, SanitizeResult& result) {
  result.checkedNs += checked.checkedNs;
  result.deviceNs += checked.deviceNs;
  result.passes += checked.passes;
  result.shadowBytes = std::max(result.shadowBytes, checked.shadowBytes);
}

SanitizeResult sanitize(const Context& context, const SanitizeRequest& request) {
  Plan plan(context, request);
  fixLocalSize(plan);
  growAssumedBuffers(plan);
  SanitizeResult result;
  plan.describe(result);

  std::vector probes{Probe::bounds, Probe::division, Probe::divergence};
  result.checked = {"out-of-bounds", "misaligned-access", "division-by-zero", "barrier-divergence"};
  if (request.boundsOnly != true) {
    probes.push_back(Probe::shadow);
    result.checked.insert(result.checked.end(), {"data-race", "uninitialized-read"});
  }
  if (request.nan == true) {
    probes.push_back(Probe::nan);
    result.checked.emplace_back("non-finite");
  }
  uint64_t shadowLimit = request.shadowLimit.value_or(UINT64_MAX);
  Checked checked = check(plan, probes, true, shadowLimit);
  addCost(checked, result);
  result.printed = checked.launched.printed;
  result.outputs =
      plan.outputs->deliver(plan.arguments, std::move(checked.launched.outputs), result.findings);

  // Comparing values doubles the shadow, so it is done only once two writes are known to race.
  if (std::ranges::count(checked.faults, Fault::writeRace, &FoundFault::fault) != 0) {
    probes.push_back(Probe::writtenValues);
    Checked again = check(plan, probes, false, shadowLimit);
    addCost(again, result);
    if (std::ranges::any_of(again.faults, [](const FoundFault& found) {
          return found.fault == Fault::writeRace || found.fault == Fault::sameValue;
        }))
      checked = std::move(again);
  }

  std::ranges::move(findingsOf(checked, plan), std::back_inserter(result.findings));
  result.unchecked = checked.observer->unchecked;
  for (const FoundFault& found : checked.faults)
    if (found.fault == Fault::tooManyBarriers)
      result.unchecked.push_back(
          {checked.observer->sites[found.site],
           fmt::format("a group's work-items are not compared after its first {} barriers",
                       found.offsetLow)});
  return result;
}

const Command<SanitizeRequest> command(sanitize);

} // namespace
} // namespace clscope
