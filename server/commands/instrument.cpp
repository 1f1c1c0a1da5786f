#include "protocol/messages/rewriting.h"
#include "server/commands/registry.h"
#include "server/observe/profilers.h"

namespace clscope {
namespace {

RewritingResult instrument(const Context& context, const RewritingRequest& request) {
  Plan plan(context, request);
  fixLocalSize(plan);
  auto checker = buildObserver(plan, instrumentRequest(plan, {Probe::bounds, Probe::division,
                                                              Probe::divergence, Probe::shadow}));
  Profilers profilers = buildProfilers(plan, {});
  RewritingResult result{{},
                         checker->program->text,
                         profilers.counter->program->text,
                         profilers.tracer->program->text};
  plan.describe(result);
  return result;
}

const Command<RewritingRequest> command(instrument);

} // namespace
} // namespace clscope
