#include "server/commands/registry.h"
#include "server/launch/pipeline.h"
#include "server/observe/design.h"
#include "server/observe/sizing.h"

namespace clscope {
namespace {

PlanResult plan(const Context& context, const PlanRequest& request) {
  Plan plan(context, request, Plan::Pipelines::allowed);
  growAssumedBuffers(plan);
  PlanResult result;
  plan.describe(result);
  return result;
}

RunResult run(const Context& context, const RunRequest& request) {
  Plan plan(context, request, Plan::Pipelines::allowed);
  makeAssumedLaunchSafe(plan);
  RunResult result;
  (plan.isDesign ? runDesign : runPlan)(plan, result);
  if (auto step = chosenStep(plan)) {
    Plan alone(plan, *step);
    RunResult timed;
    runPlan(alone, timed);
    result.time = timed.time;
  }
  return result;
}

const Command<PlanRequest> planCommand(plan);
const Command<RunRequest> runCommand(run);

} // namespace
} // namespace clscope
