#include "server/commands/registry.h"
#include "server/targets/build_log.h"
#include "server/targets/prepared_cache.h"
#include "server/targets/programs.h"
#include "server/workspace/files.h"
#include "server/workspace/project.h"
#include "server/workspace/run_file.h"

namespace clscope {
namespace {

BuildResult build(const Context& context, const BuildRequest& request) {
  std::vector<std::string> files = request.sources;
  if (request.source)
    files.insert(files.begin(), *request.source);
  if (files.empty())
    fail(Blame::input, "read the parameters", "there is nothing to build",
         R"(Give "source" or "sources".)");
  if (request.binary && files.size() > 1)
    fail(Blame::input, "read the parameters", "one binary cannot hold several programs",
         "Build one file at a time with --binary.");

  // In `clscope build --binary a.cl b.cl` the binary's name was forgotten.
  if (request.binary && (request.binary->ends_with(".cl") || isRunFile(*request.binary)))
    fail(Blame::input, "read the parameters",
         *request.binary + " is the name of a source, not of a binary",
         "Give --binary a name such as kernel.bin.");
  if (request.binary)
    requireWritable(*request.binary);

  BuildResult result;
  for (const std::string& file : files) {
    Launch launch = resolveLaunch(context, {request, request, file});
    SourceInput input = resolveSource(context, launch.source, launch);
    expectPreparation(context, launch.source);
    Session session(context, launch);
    requireCompiler(session.device());
    auto program = prepareProgram(session, std::move(input));
    BuiltProgram& built =
        result.programs.emplace_back(session.build(*program->text, request.timeout));
    built.file = launch.source;
    result.device = session.device();
    result.signatures.append_range(program->source.kernels);
    for (Finding& finding : findingsOfBuild(built, program->source))
      if (!std::ranges::contains(result.findings, finding))
        result.findings.push_back(std::move(finding));
    if (request.binary && built.succeeded)
      writeAtomically(*request.binary, {session.binary(*program->text)});
  }
  return result;
}

const Command<BuildRequest> buildCommand(build);

} // namespace
} // namespace clscope
