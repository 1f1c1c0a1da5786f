#include "protocol/messages/rewriting.h"
#include "server/commands/registry.h"
#include "server/observe/design.h"
#include "server/observe/profilers.h"
#include "server/workspace/files.h"
#include "server/workspace/project.h"
#include "server/workspace/run_file.h"

#include <filesystem>

namespace clscope {
namespace {

/// Needs no arguments and no compiler, so that it works beside a board.
RewritingResult saveSource(const Context& context, const RewritingRequest& request) {
  RewritingResult result{.savedTo = absolutePath(*request.saveSource)};
  const std::string& path = *result.savedTo;
  requireWritable(path);
  auto earlier = std::filesystem::is_regular_file(path) ? mapFile(path) : Bytes();
  if (!earlier.span.empty() && !earlier.text().contains(collectorPrefix))
    fail(Blame::input, "save the source", path + " exists, and is not a rewritten source",
         "Give the rewritten source a file of its own.");
  result.launch = resolveLaunch(context, request);
  Session session(context, result.launch);
  result.device = session.device();
  auto program =
      prepareProgram(session, resolveSource(context, result.launch.source, result.launch));
  // No driver has seen it, and a hardware compile would take hours to find this.
  if (hasErrors(program->source.findings))
    throw Error({Blame::code,
                 "read the source",
                 result.launch.source + " does not compile",
                 "Correct the errors, and give the -D and -I that aoc gets.",
                 {},
                 program->source.findings});
  writeAtomically(path, {rewriteDesign(context, *program).text});
  return result;
}

RewritingResult instrument(const Context& context, const RewritingRequest& request) {
  if (request.saveSource)
    return saveSource(context, request);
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

const Command<RewritingRequest> instrumentCommand(instrument);

} // namespace
} // namespace clscope
