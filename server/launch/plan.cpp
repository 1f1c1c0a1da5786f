#include "server/launch/plan.h"

#include "protocol/statistics.h"
#include "server/launch/limits.h"
#include "server/targets/build_log.h"
#include "server/targets/prepared_cache.h"
#include "server/workspace/files.h"
#include "server/workspace/project.h"
#include "server/workspace/run_file.h"

#include <fmt/format.h>

namespace clscope {
namespace {

Launch checked(const Context& context, const Launch& given) {
  Launch launch = resolveLaunch(context, given);
  checkRanges(launch);
  if (launch.saveLaunch && !isRunFile(*launch.saveLaunch))
    fail(Blame::input, "check the launch", *launch.saveLaunch + " is not the name of a run file",
         "End it with .clrun.json.");
  expectPreparation(context, launch.source);
  return launch;
}

const Signature& chooseKernel(const Program& program, const BuiltProgram& built,
                              const std::optional<std::string>& wanted) {
  const auto& kernels = program.source.kernels;
  std::vector<std::string> names;
  for (const Signature& kernel : kernels)
    if (names.emplace_back(kernel.name) == wanted || (!wanted && kernels.size() == 1))
      return kernel;
  const std::string& path = program.input.path;
  if (std::ranges::any_of(built.kernels,
                          [&](auto& k) { return wanted ? k.name == wanted : names.empty(); }))
    throw Error(
        {Blame::environment,
         "read the kernel's signature",
         fmt::format("the driver builds {}, but Clang cannot read the kernel's signature", path),
         "Give with -D or --std whatever the driver assumes.",
         {},
         program.source.findings});
  fail(Blame::input, "choose the kernel",
       wanted ? fmt::format("{} has no kernel \"{}\"", path, *wanted)
              : fmt::format("{} has {} kernels", path, names.size()),
       names.empty() ? "Declare a function __kernel."
                     : fmt::format("Give --kernel one of: {}.", fmt::join(names, ", ")));
}

Timing timingOf(const LaunchTimes& times) {
  Samples samples(times.executedNs);
  return {.medianNs = samples.median(),
          .minNs = samples.quantile(0),
          .lowerQuartileNs = samples.quantile(0.25),
          .upperQuartileNs = samples.quantile(0.75),
          .maxNs = samples.quantile(1),
          .stable = samples.stable(),
          .samplesNs = times.executedNs,
          .queuedNs = Samples(times.queuedNs).median(),
          .submittedNs = Samples(times.submittedNs).median(),
          .uploadNs = times.uploadNs,
          .uploadBytes = times.uploadBytes,
          .downloadNs = times.downloadNs,
          .downloadBytes = times.downloadBytes,
          .contendedNs = samples.median() - Samples(times.undisturbedNs).median()};
}

} // namespace

Plan::Plan(const Context& context, const Launch& given)
    : launch(checked(context, given)), session(context, launch),
      program(prepareProgram(session, resolveSource(context, launch.source, launch))) {
  BuiltProgram builtProgram = buildOrFail(session, *program);
  warnings = findingsOfBuild(builtProgram, program->source);
  kernel = chooseKernel(*program, builtProgram, launch.kernel);
  launch.kernel = kernel.name;
  auto found = std::ranges::find(builtProgram.kernels, kernel.name, &BuiltKernel::name);
  built = found == builtProgram.kernels.end() ? BuiltKernel{kernel.name, 1} : *found;

  std::map<std::string, Argument> known;
  for (const auto& [name, value] : launch.args)
    known[name] = bindArgument(kernel.parameters[parameterNamed(kernel, name)], launch);
  assumed = assumeTheRest(launch, kernel, known, session.device(), built.maxWorkGroupSize);
  bind(std::move(known));
}

void Plan::bind(std::map<std::string, Argument> known) {
  checkWorkGroup(launch, kernel, session.device(), built, program->input.options.std);
  arguments = bindArguments(kernel, launch, std::move(known));
  checkMemory(arguments, session.device(), built);
  outputs.emplace(launch, kernel, arguments);
}

KernelCall Plan::call(const Repetition& repetition, bool readBack) const {
  KernelCall call{{launch.global, launch.local, launch.offset},
                  program->text,
                  kernel.name,
                  {arguments.begin(), arguments.end()},
                  repetition};
  for (BoundArgument& argument : call.arguments)
    argument.readBack *= readBack;
  return call;
}

void Plan::describe(PlanResult& result) const {
  result.findings.insert(result.findings.end(), warnings.begin(), warnings.end());
  result.device = session.device();
  result.definition = kernel;
  result.assumed = assumed.flags(kernel, launch);
  result.launch = launch;
  result.launch.saveLaunch.reset();
  result.launch.pictures.reset();
  if (launch.saveLaunch)
    writeAtomically(*launch.saveLaunch, {runFileText(result.launch, *launch.saveLaunch)});
}

void askForDigests(KernelCall& call) {
  for (BoundArgument& argument : call.arguments)
    argument.digest = argument.readBack > 0 && argument.size <= 64 << 20;
}

void runPlan(Plan& plan, RunResult& result) {
  plan.describe(result);
  KernelCall call = plan.call(plan.repetition());
  askForDigests(call);
  Launched launched = plan.session.launch(call);
  result.time = timingOf(launched);
  result.printed = launched.printed;
  result.outputs =
      plan.outputs->deliver(plan.arguments, std::move(launched.outputs), result.findings);
  for (Output& output : result.outputs)
    if (launched.digests.contains(output.name))
      output.digest = launched.digests[output.name];
  if (launched.cold)
    result.caveats.emplace_back("The first launch spent the whole budget, so it is the only one "
                                "timed, with no warm-up. --repeat or --budget gives more.");
  if (result.time.contendedNs > result.time.medianNs / 10)
    result.caveats.push_back(
        fmt::format("About {}% of the time was spent waiting for cores that other programs had.",
                    100 * result.time.contendedNs / result.time.medianNs));
  if (launched.shared)
    result.caveats.emplace_back(
        "Another request used the device meanwhile, so the time may be long.");
}

} // namespace clscope
