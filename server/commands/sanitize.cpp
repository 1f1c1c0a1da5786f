#include "protocol/messages/sanitize.h"
#include "server/commands/registry.h"
#include "server/launch/pipeline.h"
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

void checkKernel(Plan& plan, const SanitizeRequest& request, SanitizeResult& result) {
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
  result.printed += checked.launched.printed;
  result.outputs =
      plan.outputs->deliver(plan.arguments, std::move(checked.launched.outputs), result.findings);

  // Comparing values doubles the shadow, so it is done only once two writes are known to race.
  if (std::ranges::contains(checked.faults, Fault::writeRace, &FoundFault::fault)) {
    probes.push_back(Probe::writtenValues);
    Checked again = check(plan, probes, false, shadowLimit);
    addCost(again, result);
    if (std::ranges::any_of(again.faults, [](const FoundFault& found) {
          return found.fault == Fault::writeRace || found.fault == Fault::sameValue;
        }))
      checked = std::move(again);
  }

  std::ranges::move(findingsOf(checked, plan), std::back_inserter(result.findings));
  result.unchecked.append_range(checked.observer->unchecked);
  for (const FoundFault& found : checked.faults)
    if (found.fault == Fault::tooManyBarriers)
      result.unchecked.push_back(
          {checked.observer->sites[found.site],
           fmt::format("a group's work-items are not compared after its first {} barriers",
                       found.offsetLow)});
}

/// A kernel's inputs come from running those before it unprotected, so the first fault ends it.
void checkPipeline(Plan& plan, const SanitizeRequest& request, SanitizeResult& result) {
  size_t last = chosenStep(plan).value_or(plan.steps.size() - 1);
  for (size_t i = 0; i < plan.steps.size(); ++i) {
    const Step& step = plan.steps[i];
    if (i > last || hasErrors(result.findings)) {
      result.unchecked.push_back(
          {step.definition,
           fmt::format("{} comes after {}", step.name,
                       i > last ? "the kernel that was chosen" : "a kernel with a fault")});
      continue;
    }
    if (step.queue != 0)
      result.unchecked.push_back(
          {step.definition,
           fmt::format("races between {} and the kernels on other queues", step.name)});
    Plan alone(plan, i);
    checkKernel(alone, request, result);
  }
  result.outputs.clear();
  if (last + 1 == plan.steps.size() && !hasErrors(result.findings))
    result.outputs = plan.outputs->deliver(plan.arguments, plan.session.launch(plan.call()).outputs,
                                           result.findings);
}

SanitizeResult sanitize(const Context& context, const SanitizeRequest& request) {
  Plan plan(context, request, Plan::Pipelines::allowed);
  if (plan.isDesign)
    fail(Blame::input, "read the launch",
         "sanitize checks each kernel alone, and those of an FPGA design cannot run alone",
         "clscope analyze checks a design's code and channels, and clscope profile finds its "
         "deadlocks.");
  if (!plan.isPipeline())
    fixLocalSize(plan);
  growAssumedBuffers(plan);
  SanitizeResult result;
  plan.describe(result);
  if (plan.launch.binary)
    result.unchecked.push_back(
        {plan.kernel, "the binary, since the checks are built from the source"});
  (plan.isPipeline() ? checkPipeline : checkKernel)(plan, request, result);
  return result;
}

const Command<SanitizeRequest> sanitizeCommand(sanitize);

} // namespace
} // namespace clscope
