#include "protocol/statistics.h"
#include "server/commands/registry.h"
#include "server/launch/pipeline.h"
#include "server/observe/design.h"
#include "server/observe/profilers.h"
#include "server/observe/sizing.h"
#include "server/observe/views.h"
#include "server/roofline/roofline.h"

namespace clscope {
namespace {

/// Probes change no result, so a difference means that the launches need not have done the same.
void compareOutputs(const Observed& observed, const ProfileResult& result,
                    std::set<std::string>& changed) {
  for (const Output& output : result.outputs)
    if (output.digest && output.digest != observed.digests.at(output.name))
      changed.insert(output.name);
}

Observed count(Plan& plan, const Observer& counter, uint64_t plainNs) {
  const GroupSample& threads = counter.request.threads;
  // A first launch is unlike the rest, but a long kernel is not worth running again for that.
  return launchObserver(
      plan, counter,
      {{"counts",
        {Hidden::records, uint64_t(counter.stripes) * counter.counters * 4 * sizeof(uint32_t)}},
       {"threads",
        {Hidden::records, (1 + threads.groups * threads.perGroup) * sizeof(ThreadRecord)}}},
      Fetch::digests, plainNs < 20'000'000 ? Repetition{true, 3} : Repetition{});
}

Observed trace(Plan& plan, const Observer& tracer, bool timing) {
  const GroupSample& traces = tracer.request.traces;
  uint64_t bytes = traces.groups * traces.perGroup * traces.size * sizeof(TraceEvent);
  return launchObserver(plan, tracer,
                        {{"events", {Hidden::records, bytes}}, {"timing", {Hidden::size, timing}}},
                        timing ? Fetch::nothing : Fetch::digests);
}

/// Adds what the probes see to a plain run's result. Returns the outputs that changed under them.
std::set<std::string> observe(Plan& plan, const Profilers& profilers, ProfileResult& result) {
  const auto& [counter, tracer, sampling] = profilers;
  std::set<std::string> changed;
  Observed counted = count(plan, *counter, result.time.medianNs);
  compareOutputs(counted, result, changed);
  result.countingNs = Samples(counted.executedNs).median();
  Observed traced = trace(plan, *tracer, false);
  compareOutputs(traced, result, changed);
  auto samples = sampleWarps(*tracer, traced.records["events"], sampling.warpSize);
  describeCode(*counter, Counts(*counter, counted.records["counts"]), samples, result);
  describeThreads(*counter, counted.records["threads"], plan.session.device(), result);
  if (tracer->request.clock != DeviceClock::none)
    samples = sampleWarps(*tracer, trace(plan, *tracer, true).records["events"], sampling.warpSize);
  result.latency = latencyOf(*tracer, samples);
  for (const Note& gap : tracer->unchecked)
    result.findings.push_back({gap, "not-profiled", Severity::hint, gap.message});
  return changed;
}

/// CPU drivers miscompile some kernels once they have probes. Counts are the same unoptimised.
bool observeUnoptimised(Plan& plan, const ProfileRequest& request, ProfileResult& result) try {
  result.caveats.emplace_back(
      "The outputs changed under the probes unless they were built unoptimised, so the times of "
      "threads and the latencies are too long. The driver is at fault, unless clscope sanitize "
      "finds a race.");
  return plan.session.device().type == DeviceType::cpu &&
         observe(plan, buildProfilers(plan, request, {unoptimised}), result).empty();
} catch (const Error&) {
  return false;
}

ProfileResult profileKernel(Plan& plan, const ProfileRequest& request) {
  fixLocalSize(plan);
  makeAssumedLaunchSafe(plan);
  Profilers profilers = buildProfilers(plan, request);
  ProfileResult plain{.sampling = profilers.sampling};
  runPlan(plan, plain);
  if (const auto& given = plan.program->input.options;
      profilers.counter->request.options != given || profilers.tracer->request.options != given)
    plain.caveats.emplace_back(
        "The driver crashed on the probes unless they were built unoptimised, so the times of "
        "threads and the latencies are too long.");

  ProfileResult result = plain;
  if (auto changed = observe(plan, profilers, result); !changed.empty()) {
    if (observeUnoptimised(plan, request, plain))
      result = std::move(plain);
    else
      for (const std::string& name : changed)
        result.caveats.push_back(
            name + " differs between the timed launch and an observed one: the kernel depends on "
                   "timing or on unset memory, which clscope sanitize finds.");
  }
  result.roofline =
      placeOnRoofline(plan.session, result.totals, result.time.medianNs - result.time.contendedNs);
  result.verdict = verdictOf(result);
  return result;
}

/// The lines of one kernel, by default the slowest, with the times and outputs of them all.
ProfileResult profilePipeline(Plan& plan, const ProfileRequest& request) {
  RunResult whole;
  runPlan(plan, whole);
  size_t slowest =
      std::ranges::max_element(whole.steps, {}, &StepTime::medianNs) - whole.steps.begin();
  Plan alone(plan, chosenStep(plan).value_or(slowest));
  ProfileResult result = profileKernel(alone, request);
  std::ranges::move(whole.findings, std::back_inserter(result.findings));
  result.steps = std::move(whole.steps);
  result.outputs = std::move(whole.outputs);
  result.assumed = std::move(whole.assumed);
  result.launch.save = plan.launch.save;
  result.launch.expect = plan.launch.expect;
  if (!plan.launch.kernel)
    result.assumed.push_back("--kernel " + *alone.launch.kernel);
  return result;
}

ProfileResult profile(const Context& context, const ProfileRequest& request) {
  SnapshotRequests::Listener listener(context, request.source);
  Plan plan(context, request, Plan::Pipelines::allowed);
  if (plan.isDesign)
    return profileDesign(plan, request, listener);
  if (request.every || request.duration || request.watch == true)
    fail(Blame::input, "read the launch",
         "snapshots are for FPGA designs, and these kernels use no channel",
         "Leave out --every, --duration and --watch.");
  return plan.isPipeline() ? profilePipeline(plan, request) : profileKernel(plan, request);
}

SnapshotResult snapshot(const Context& context, const SnapshotRequest& request) {
  return context.get<SnapshotRequests>().ask(context, request);
}

const Command<ProfileRequest> profileCommand(profile);
const Command<SnapshotRequest> snapshotCommand(snapshot);

} // namespace
} // namespace clscope
