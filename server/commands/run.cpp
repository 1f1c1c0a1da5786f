#include "server/commands/registry.h"
#include "server/observe/sizing.h"

namespace clscope {
namespace {

PlanResult plan(const Context& context, const PlanRequest& request) {
  Plan plan(context, request);
  growAssumedBuffers(plan);
  PlanResult result;
  plan.describe(result);
  return result;
}

RunResult run(const Context& context, const RunRequest& request) {
  Plan plan(context, request);
  makeAssumedLaunchSafe(plan);
  RunResult result;
  runPlan(plan, result);
  return result;
}

const Command<PlanRequest> planCommand(plan);
const Command<RunRequest> runCommand(run);

} // namespace
} // namespace clscope
