#include "server/observe/design.h"

#include "protocol/statistics.h"
#include "server/observe/counts.h"
#include "server/observe/observer.h"
#include "server/observe/vendor_counters.h"
#include "server/observe/watcher.h"
#include "server/process/interrupts.h"
#include "server/process/workers.h"
#include "server/workspace/cache.h"
#include "server/workspace/files.h"

#include "protocol/intel_fpga.h"

#include <fmt/format.h>

namespace clscope {
namespace {

constexpr auto howToObserveBoard =
    "clscope instrument --save-source writes a source that counts lines and channels. Compile "
    "that, and give its binary to clscope profile.";

/// A program and the layout of its records. A plain binary has none.
struct Watchable {
  Watched watched;
  std::shared_ptr<const ProgramText> program;
};

Watchable fromSource(const Plan& plan) {
  Watched watched = rewriteDesign(plan.session.context(), *plan.program);
  CompileOptions options = plan.program->input.options;

  if (isFpgaEmulator(plan.session.device()))
    options.options.push_back(fmt::format("-D{}", emulatedMacro));
  auto program = rewrittenProgram(watched.text, options);
  return {std::move(watched), program};
}

Watchable fromBinary(const Plan& plan) {
  Watched watched;
  if (auto collector = plan.collectorInBinary()) {
    watched = rewriteDesign(plan.session.context(), *plan.program);
    if (watched.collector != collector)
      fail(Blame::input, "load the binary",
           fmt::format("{} was built from another version of {}, or with other macros",
                       *plan.launch.binary, plan.launch.source),
           "Go back to that version, or save the instrumented source and compile it again.");
  } else {
    for (const Signature& kernel : plan.program->source.kernels)
      watched.kernels.push_back({kernel, kernel.name, kernel.autorun});
  }
  return {std::move(watched), plan.executable};
}

Launched launchWatched(Plan& plan, const Watchable& watchable, Watcher& watcher) {
  KernelCall call = plan.call();
  askForDigests(call);
  call.program = watchable.program;
  call.timed = false;
  call.watch = std::bind_front(&Watcher::next, &watcher);
  call.collector = watchable.watched.collector;
  if (!call.collector.empty()) {
    for (DeviceStep& step : *call.steps)
      step.arguments.push_back(call.arguments.size());
    call.arguments.push_back({{"clscope's records", ParameterKind::global,
                               watchable.watched.words * sizeof(uint64_t), std::string(1, '\0')}});
  }
  return plan.session.launch(call);
}

void explainTimeOut(Plan& plan, Failure& failure) {
  double seconds = plan.launch.timeout.value_or(60);
  failure.cause = fmt::format("the design timed out: it did not finish within {:g} s", seconds);
  if (isFpgaBoard(plan.session.device())) {
    failure.fix = howToObserveBoard;
    return;
  }
  Watchable watchable = fromSource(plan);
  Watcher watcher(plan, watchable.watched, {});
  launchWatched(plan, watchable, watcher);
  if (watcher.finished) {
    failure.fix = "It finished in a second run, with counters. So it is slow, or depends on "
                  "timing: raise --timeout.";
    return;
  }
  failure.findings = findingsOfWaits(watcher.snapshots.back(), watcher.deadlocked);
  failure.cause += fmt::format(". In a second run, with counters, {}",
                               watcher.deadlocked ? "it deadlocked" : "it timed out again");
  for (const Finding& finding : failure.findings)
    failure.cause += (&finding == failure.findings.data() ? ": " : "; ") + finding.message;
  failure.fix = watcher.deadlocked ? "Make each channel's reads match its writes, and give kernels "
                                     "that feed each other their own queues."
                                   : "If it is only slow, raise --timeout. clscope profile --every "
                                     "1 shows whether items still move.";
}

std::vector<LineProfile> linesOf(const Snapshot& snapshot, const SourceInput& input) {
  std::map<std::pair<std::string, uint32_t>, uint64_t> sums;
  uint64_t total = 0;
  for (const ReplicaProfile& kernel : snapshot.kernels) {
    for (const LineCount& line : kernel.lines) {
      sums[{line.file, line.line}] += line.executions;
      total += line.executions;
    }
  }
  std::vector<LineProfile> lines;
  lines.reserve(sums.size());
  for (const auto& [place, count] : sums)
    lines.push_back(
        {{}, place.first, place.second, count, double(count) / std::max(double(total), 1.0)});
  addSourceText(input, lines);
  return lines;
}

/// Starts an agent in which Intel's runtime records, and gives the place for its file.
std::string restartForVendorCounters(Plan& plan) {
  auto file = cachePath(std::filesystem::path("fpga") / hashOf(plan.launch.source) /
                        intel_fpga::counterFile);
  std::error_code absent;
  std::filesystem::remove(file, absent);
  // The emulator writes no such file, and reads its I/O channels from where it runs.
  plan.session.restart({{{intel_fpga::profilingVariable, "1"}},
                        isFpgaBoard(plan.session.device()) ? file.parent_path().string() : ""});
  return file;
}

void addPlainTime(Plan& plan, const Launched& watched, ProfileResult& result) {
  if (plan.collectorInBinary()) {
    result.caveats.emplace_back("The design is not timed, since this binary's counters slow it. "
                                "clscope run times a plain one.");
  } else if (plan.launch.binary) {
    describeTimes(plan, watched, result);
  } else {
    try {
      describeTimes(plan, plan.session.launch(plan.call(plan.repetition(), false)), result);
    } catch (const PeerLost& lost) {
      result.caveats.push_back("The design is not timed: without counters, " + lost.failure.cause +
                               ".");
    }
  }
}

Schedule scheduleOf(const ProfileRequest& request, SnapshotRequests::Listener& listener) {
  if (request.every.value_or(1) <= 0 || request.duration.value_or(1) <= 0)
    fail(Blame::input, "read the launch", "an interval or a duration is not above zero",
         "Give it in seconds.");
  return {request.every, request.duration, request.watch == true, &listener};
}

} // namespace

Watched rewriteDesign(const Context& context, const Program& program) {
  context.progress("instrumenting the design");
  return context.get<Workers>().call(WatchRequest{program.input},
                                     {"instrument the design", context.stop, 300});
}

void runDesign(Plan& plan, RunResult& result) {
  if (plan.collectorInBinary())
    fail(Blame::input, "load the binary", *plan.launch.binary + " has clscope's counters in it",
         "Give it to clscope profile, and time a binary of the plain source.");
  if (plan.steps.empty())
    fail(Blame::input, "read the launch", "there is no kernel to launch, only autorun kernels",
         "clscope profile --duration SECONDS watches them.");
  try {
    runPlan(plan, result);
  } catch (PeerLost& lost) {
    if (!lost.timedOut)
      throw;
    try {
      explainTimeOut(plan, lost.failure);
    } catch (const Error& error) {
      lost.failure.cause += ". What it waits for is not known, since " + error.failure.cause;
    }
    throw;
  }
}

ProfileResult profileDesign(Plan& plan, const ProfileRequest& request,
                            SnapshotRequests::Listener& listener) {
  const Context& context = plan.session.context();
  Schedule schedule = scheduleOf(request, listener);
  ProfileResult result;
  plan.describe(result);
  Watchable watchable = plan.launch.binary ? fromBinary(plan) : fromSource(plan);
  std::string vendorFile = restartForVendorCounters(plan);
  Watcher watcher(plan, watchable.watched, schedule);
  std::optional<Interrupts> interrupts;
  if (context.console)
    interrupts.emplace();
  if (context.console && schedule.untilEnded)
    ::dprintf(*context.console,
              "Enter takes a snapshot, l and Enter launches again, and q or Ctrl-C ends.\n");
  Launched launched = launchWatched(plan, watchable, watcher);
  interrupts.reset();

  const Snapshot& last = watcher.snapshots.back();
  if (watcher.deadlocked || watcher.timedOut)
    std::ranges::move(findingsOfWaits(last, watcher.deadlocked),
                      std::back_inserter(result.findings));
  result.verdict = {Origin::counted, (watcher.deadlocked ? "The design is deadlocked: "
                                      : watcher.timedOut ? "The design timed out: "
                                                         : "At the last snapshot, ") +
                                         summaryOf(last) + "."};
  result.lines = linesOf(last, plan.program->input);
  if (watchable.watched.collector.empty())
    result.caveats.push_back(
        fmt::format("This binary counts nothing for clscope. {}", howToObserveBoard));

  const Device& device = plan.session.device();
  DesignProfile& design = result.design.emplace();
  design.emulated = isFpgaEmulator(device);
  design.method = design.emulated
                      ? "Lines and items are exact. Stalls and depths are the emulator's: they "
                        "show how the CPU ran its threads, and say nothing of an FPGA's."
                      : "Lines and items are exact. Stalls and depths are those of the design with "
                        "its counters, which slow it.";
  design.kernels = plan.program->source.kernels;
  design.channels = plan.program->source.channels;
  design.snapshots = std::move(watcher.snapshots);
  if (watcher.vendorStatus) {
    bool written = watcher.vendorFile && isFpgaBoard(device);
    if (written)
      writeAtomically(vendorFile, {*watcher.vendorFile});
    design.vendor =
        describeVendorCounters(*watcher.vendorStatus, watcher.vendorReadings, design.emulated,
                               written ? std::optional(vendorFile) : std::nullopt,
                               plan.launch.binary.value_or("DESIGN.aocx"));
  }

  result.printed = launched.printed;
  if (!watcher.finished) {
    result.caveats.emplace_back(
        "The kernels had not finished, so there is no time, and no output was saved or checked.");
  } else if (!plan.steps.empty()) {
    result.countingNs = Samples(launched.executedNs).median();
    addPlainTime(plan, launched, result);
    deliverOutputs(plan, std::move(launched), result);
  }
  return result;
}

} // namespace clscope
