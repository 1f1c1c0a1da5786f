#include "server/commands/registry.h"
#include "server/launch/plan.h"

namespace clscope {
namespace {

PlanResult plan(const Context& context, const PlanRequest& request) {
  PlanResult result;
  Plan(context, request).describe(result);
  return result;
}

RunResult run(const Context& context, const RunRequest& request) {
  Plan plan(context, request);
  RunResult result;
  runPlan(plan, result);
  return result;
}

const Command<PlanRequest> planCommand(plan);
const Command<RunRequest> runCommand(run);

} // namespace
} // namespace clscope
