#include "protocol/statistics.h"
#include "server/commands/registry.h"
#include "server/observe/profilers.h"
#include "server/observe/sizing.h"
#include "server/observe/views.h"
#include "server/roofline/roofline.h"

namespace clscope {
namespace {

/// Probes change no result, so a difference means that the launches need not have done the same.
void compareOutputs(const Observed& observed, ProfileResult& result) {
  for (const Output& output : result.outputs) {
    if (!output.digest || output.digest == observed.digests.at(output.name))
      continue;
    std::string caveat =
        output.name +
        " differs between the timed launch and an observed one: the kernel depends on "
        "timing or on unset memory, which clscope sanitize finds.";
    if (std::ranges::count(result.caveats, caveat) == 0)
      result.caveats.push_back(caveat);
  }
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

std::vector<SiteSample> trace(Plan& plan, const Observer& tracer, bool timing,
                              ProfileResult& result) {
  const GroupSample& traces = tracer.request.traces;
  uint64_t bytes = traces.groups * traces.perGroup * traces.size * sizeof(TraceEvent);
  Observed traced = launchObserver(
      plan, tracer, {{"events", {Hidden::records, bytes}}, {"timing", {Hidden::size, timing}}},
      timing ? Fetch::nothing : Fetch::digests);
  if (!timing)
    compareOutputs(traced, result);
  return sampleWarps(tracer, traced.records["events"], result.sampling.warpSize);
}

ProfileResult profile(const Context& context, const ProfileRequest& request) {
  Plan plan(context, request);
  fixLocalSize(plan);
  makeAssumedLaunchSafe(plan);
  auto [counter, tracer, sampling] = buildProfilers(plan, request);
  ProfileResult result{.sampling = sampling};
  runPlan(plan, result);

  Observed counted = count(plan, *counter, result.time.medianNs);
  compareOutputs(counted, result);
  result.countingNs = Samples(counted.executedNs).median();
  auto samples = trace(plan, *tracer, false, result);
  describeCode(*counter, Counts(*counter, counted.records["counts"]), samples, result);
  describeThreads(*counter, counted.records["threads"], plan.session.device(), result);
  if (tracer->request.clock != DeviceClock::none)
    samples = trace(plan, *tracer, true, result);
  result.latency = latencyOf(*tracer, samples);

  for (const Note& gap : tracer->unchecked)
    result.findings.push_back({gap, "not-profiled", Severity::hint, gap.message});
  result.roofline =
      placeOnRoofline(plan.session, result.totals, result.time.medianNs - result.time.contendedNs);
  result.verdict = verdictOf(result);
  return result;
}

const Command<ProfileRequest> command(profile);

} // namespace
} // namespace clscope
