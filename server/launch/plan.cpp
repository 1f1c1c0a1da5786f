#include "server/launch/plan.h"

#include "protocol/messages/watch.h"
#include "protocol/statistics.h"
#include "server/launch/limits.h"
#include "server/launch/pipeline.h"
#include "server/targets/build_log.h"
#include "server/targets/prepared_cache.h"
#include "server/workspace/files.h"
#include "server/workspace/project.h"
#include "server/workspace/run_file.h"

#include <fmt/format.h>

#include <filesystem>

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

/// One kernel that uses no channel can be launched like any other, whatever is beside it.
bool launchesDesign(const PreparedSource& source, const Launch& launch) {
  if (launch.kernel && launch.kernels.empty()) {
    auto found = std::ranges::find(source.kernels, *launch.kernel, &Signature::name);
    return (found != source.kernels.end() && found->autorun) ||
           std::ranges::any_of(source.channels, [&](const auto& channel) {
             return std::ranges::contains(channel.ends, *launch.kernel, &ChannelEnd::kernel);
           });
  }
  return !source.channels.empty() || std::ranges::any_of(source.kernels, &Signature::autorun);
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
          .contendedNs = times.undisturbedNs.empty()
                             ? 0
                             : samples.median() - Samples(times.undisturbedNs).median()};
}

} // namespace

Plan::Plan(const Context& context, const Launch& given, Pipelines pipelines)
    : launch(checked(context, given)), sharedSession(std::make_shared<Session>(context, launch)),
      session(*sharedSession),
      program(prepareProgram(session, resolveSource(context, launch.source, launch))),
      executable(program->text) {
  if (launch.binary) {
    loadBinary();
  } else {
    builtProgram = buildOrFail(session, *program);
    warnings = findingsOfBuild(builtProgram, program->source);
  }
  isDesign = launchesDesign(program->source, launch) || collectorInBinary() ||
             isFpgaBoard(session.device());
  if (isDesign || !launch.kernels.empty()) {
    if (pipelines == Pipelines::refused)
      fail(Blame::input, "read the launch",
           fmt::format("this takes one ordinary kernel, and the launch is of {}",
                       isDesign ? "an FPGA design" : "several"),
           "clscope run and clscope profile take it.");
    bindPipeline(*this);
    return;
  }
  kernel = kernelNamed(launch.kernel);
  launch.kernel = kernel.name;
  built = builtKernel(kernel.name);

  std::map<std::string, Argument> known;
  for (const auto& [name, value] : launch.args)
    known[name] = bindArgument(kernel.parameters[parameterNamed(kernel, name)], launch);
  assumed = assumeTheRest(launch, kernel, known, session.device(), built.maxWorkGroupSize);
  bind(std::move(known));
}

Plan::Plan(const Plan& pipeline, size_t step)
    : launch(pipeline.launch), sharedSession(pipeline.sharedSession), session(*sharedSession),
      program(pipeline.program), executable(pipeline.executable),
      builtProgram(pipeline.builtProgram), kernel(pipeline.steps[step].definition),
      built(builtKernel(kernel.name)), arguments(argumentsOfStep(pipeline, step)) {
  const Step& chosen = pipeline.steps[step];
  std::tie(launch.kernel, launch.global, launch.local, launch.offset) =
      std::tie(chosen.name, chosen.global, chosen.local, chosen.offset);
  launch.save.clear();
  launch.expect.clear();
  launch.saveLaunch.reset();
  outputs.emplace(launch, kernel, arguments);
}

void Plan::loadBinary() {
  const std::string& path = *launch.binary;
  auto binary = std::make_shared<ProgramText>(std::string(mapFile(path).text()), CompileOptions());
  binary->isBinary = true;
  builtProgram = session.build(*(executable = binary));
  if (!builtProgram.succeeded)
    throw Error({Blame::input, "load the binary",
                 fmt::format("{} is not a binary for {}", path, session.device().name),
                 "Choose its --device, or build it again, as clscope build --binary does.",
                 builtProgram.log});
  std::error_code missing;
  if (std::filesystem::last_write_time(launch.source, missing) >
      std::filesystem::last_write_time(path, missing))
    warnings.push_back({{launch.source},
                        "old-binary",
                        Severity::hint,
                        fmt::format("the binary {} is older than this file", path)});
}

const Signature& Plan::kernelNamed(const std::optional<std::string>& wanted) const {
  const auto& kernels = program->source.kernels;
  std::vector<std::string> names;
  for (const Signature& kernel : kernels)
    if (names.emplace_back(kernel.name) == wanted || (!wanted && kernels.size() == 1))
      return kernel;
  const std::string& path = program->input.path;
  if (std::ranges::any_of(builtProgram.kernels,
                          [&](auto& k) { return wanted ? k.name == wanted : names.empty(); }))
    throw Error(
        {Blame::environment,
         "read the kernel's signature",
         fmt::format("the driver builds {}, but Clang cannot read the kernel's signature", path),
         "Give with -D or --std whatever the driver assumes.",
         {},
         program->source.findings});
  fail(Blame::input, "choose the kernel",
       wanted ? fmt::format("{} has no kernel \"{}\"", path, *wanted)
              : fmt::format("{} has {} kernels", path, names.size()),
       names.empty() ? "Declare a function __kernel."
                     : fmt::format("Give --kernel one of: {}.", fmt::join(names, ", ")));
}

BuiltKernel Plan::builtKernel(const std::string& name) const {
  auto found = std::ranges::find(builtProgram.kernels, name, &BuiltKernel::name);
  if (found != builtProgram.kernels.end())
    return *found;
  if (launch.binary && !builtProgram.kernels.empty())
    fail(Blame::input, "load the binary", fmt::format("{} has no kernel {}", *launch.binary, name),
         "Build the binary again from this source.");
  return {name, 1};
}

std::optional<std::string> Plan::collectorInBinary() const {
  for (const BuiltKernel& candidate : builtProgram.kernels)
    if (launch.binary && candidate.name.starts_with(collectorPrefix))
      return candidate.name;
  return std::nullopt;
}

void Plan::bind(std::map<std::string, Argument> known) {
  checkWorkGroup(launch, kernel, session.device(), built, program->input.options.std);
  arguments = bindArguments(kernel, launch, std::move(known));
  checkMemory(arguments, session.device(), built);
  outputs.emplace(launch, kernel, arguments);
}

KernelCall Plan::call(const Repetition& repetition, bool readBack) const {
  KernelCall call{{launch.global, launch.local, launch.offset},
                  executable,
                  kernel.name,
                  {arguments.begin(), arguments.end()},
                  repetition};
  if (isPipeline())
    call.steps.emplace(steps.begin(), steps.end());
  for (BoundArgument& argument : call.arguments)
    argument.readBack *= readBack;
  return call;
}

void Plan::describe(PlanResult& result) const {
  result.findings.append_range(warnings);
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

void describeTimes(const Plan& plan, const Launched& launched, RunResult& result) {
  result.time = timingOf(launched);
  if (plan.steps.size() == 1)
    result.steps = {{plan.steps[0].name, 0, result.time.medianNs}};
  for (size_t i = 0; i < launched.stepNs.size(); ++i)
    result.steps.push_back({plan.steps[i].name, Samples(launched.stepStartNs[i]).median(),
                            Samples(launched.stepNs[i]).median()});
  if (isFpgaEmulator(plan.session.device()))
    result.caveats.emplace_back("These are the emulator's times, which say nothing of an FPGA's.");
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

void deliverOutputs(const Plan& plan, Launched launched, RunResult& result) {
  result.printed = launched.printed;
  result.outputs =
      plan.outputs->deliver(plan.arguments, std::move(launched.outputs), result.findings);
  for (Output& output : result.outputs)
    if (launched.digests.contains(output.name))
      output.digest = launched.digests[output.name];
}

void runPlan(Plan& plan, RunResult& result) {
  plan.describe(result);
  KernelCall call = plan.call(plan.repetition());
  askForDigests(call);
  Launched launched = plan.session.launch(call);
  describeTimes(plan, launched, result);
  deliverOutputs(plan, std::move(launched), result);
}

} // namespace clscope
