#include "server/observe/watcher.h"

#include "server/process/interrupts.h"

#include <fmt/format.h>

#include <poll.h>
#include <unistd.h>

namespace clscope {
namespace {

constexpr double tickSeconds = 0.02, lookSeconds = 0.2, startSeconds = 5, answerSeconds = 60;
constexpr size_t snapshotsKept = 200;

double secondsSince(Clock::time_point then) {
  return std::chrono::duration<double>(Clock::now() - then).count();
}

/// A line that has been typed, as a request. The end of the input ends the design.
std::optional<SnapshotRequest> typedRequest() {
  if (pollfd input{STDIN_FILENO, POLLIN, 0}; ::poll(&input, 1, 0) <= 0)
    return std::nullopt;
  std::string line;
  for (char typed = 0; typed != '\n'; line += typed)
    if (::read(STDIN_FILENO, &typed, 1) != 1)
      return SnapshotRequest{.end = true};
  return SnapshotRequest{.launch = line[0] == 'l', .wait = line[0] == 'l', .end = line[0] == 'q'};
}

/// A kernel's one record of its wait cannot speak for several work-items, or for two launches.
bool eachHasOneWorkItem(const std::vector<Step>& steps) {
  return std::ranges::all_of(steps, [&](const Step& step) {
    return productOf(step.global) == 1 && std::ranges::none_of(steps, [&](const Step& other) {
             return other.kernel == step.kernel && other.queue != step.queue && other.queue != 0 &&
                    step.queue != 0;
           });
  });
}

/// After a short time-out on a busy machine, a kernel may not have had a core yet.
bool hasYetToReport(const ReplicaProfile& kernel) {
  return kernel.state == KernelState::running && !kernel.lines.empty() &&
         std::ranges::none_of(kernel.lines, &LineCount::executions);
}

} // namespace

Watcher::Watcher(const Plan& plan, const Watched& watched, const Schedule& schedule)
    : plan_(plan), watched_(watched), schedule_(schedule),
      canProveDeadlock_(watched.words > 0 && eachHasOneWorkItem(plan.steps)) {
  // With only autorun kernels there is no end to wait for.
  if (plan.steps.empty() && !runsOn())
    schedule_.durationSeconds = 1;
}

std::optional<WatchOrder> Watcher::next(const WatchReport& report) {
  if (launches_ == 0) {
    start_ = lastInterval_ = Clock::now();
    return launch();
  }
  finished = std::ranges::count(report.steps, StepState::ended) == std::ssize(report.steps);
  if (report.vendorStatus) {
    vendorStatus = report.vendorStatus;
    vendorReadings += *vendorStatus == 0;
  }
  if (ending_) {
    vendorFile = report.vendorFile;
    return std::nullopt;
  }
  if (!collection_)
    return decide();
  if (!report.records) {
    if (secondsSince(collection_->start) > answerSeconds)
      fail(Blame::code, "take a snapshot",
           fmt::format("an autorun kernel has not given its counts within {} s", answerSeconds),
           "A kernel answers between the rounds of its outer loops. Look for an inner for loop "
           "that never ends.");
    return WatchOrder{.collect = true};
  }

  Snapshot snapshot = readSnapshot(watched_, plan_.steps, report);
  if (collection_->cause == SnapshotCause::timeout &&
      secondsSince(collection_->start) < startSeconds &&
      std::ranges::any_of(snapshot.kernels, hasYetToReport))
    return WatchOrder{.waitSeconds = tickSeconds, .collect = true};
  Collection done = *std::exchange(collection_, {});
  deadlocked = deadlocked || (canProveDeadlock_ && deadlockTest_.isProvedBy(snapshot));
  lastLook_ = Clock::now();
  if (done.cause) {
    snapshot.cause = *done.cause;
    keep(std::move(snapshot));
  }
  ending_ = done.last;
  return ending_ ? WatchOrder{.end = true} : decide();
}

WatchOrder Watcher::decide() {
  using Cause = SnapshotCause;
  const Context& context = plan_.session.context();
  if (context.console && Interrupts::pending.exchange(0) != 0)
    return collect(Cause::ended, true);
  if (!asked_)
    asked_ = takeRequest();
  bool atRest = finished || deadlocked;
  if (asked_ && asked_->launch != true && (atRest || asked_->wait != true)) {
    restSeen_ |= atRest;
    return collect(Cause::request, asked_->end == true);
  }
  bool repeats = finished && launches_ < plan_.launch.repeat.value_or(1);
  if (atRest && !std::exchange(restSeen_, true) && !plan_.steps.empty())
    return collect(deadlocked ? Cause::deadlock : Cause::finished, !repeats && !runsOn());
  if (repeats)
    return launch();
  if (asked_ && asked_->launch == true && atRest) {
    if (finished) {
      asked_->launch = false;
      return launch();
    }
    schedule_.listener->answer(
        *std::exchange(asked_, {}),
        Failure{Blame::code, "launch the kernels", "the last launch is deadlocked",
                "A snapshot without a launch shows what each kernel waits for."});
  }
  if (atRest && !runsOn())
    return collect(Cause::ended, true);
  if (schedule_.durationSeconds && secondsSince(start_) >= *schedule_.durationSeconds)
    return collect(Cause::ended, true);
  timedOut =
      !finished && secondsSince(launched_) >= plan_.launch.timeout.value_or(runsOn() ? 1e9 : 60);
  if (timedOut)
    return collect(Cause::timeout, true);
  if (schedule_.everySeconds && secondsSince(lastInterval_) >= *schedule_.everySeconds) {
    lastInterval_ = Clock::now();
    return collect(Cause::interval);
  }
  if (!atRest && canProveDeadlock_ && secondsSince(lastLook_) >= lookSeconds)
    return collect(std::nullopt);
  return {.waitSeconds = tickSeconds};
}

WatchOrder Watcher::launch() {
  ++launches_;
  restSeen_ = false;
  launched_ = lastLook_ = Clock::now();
  plan_.session.context().progress(fmt::format("running the design, launch {}", launches_));
  // The emulator starts autorun kernels only when some kernel is launched, such as the collector.
  if (plan_.steps.empty())
    return collect(std::nullopt);
  return {.launch = true, .waitSeconds = tickSeconds};
}

WatchOrder Watcher::collect(std::optional<SnapshotCause> cause, bool last) {
  collection_ = {cause, last};
  return {.collect = true, .readVendorCounters = cause && schedule_.listener};
}

void Watcher::keep(Snapshot snapshot) {
  snapshot.number = ++taken_;
  snapshot.launches = launches_;
  snapshot.elapsedNs = std::chrono::nanoseconds(Clock::now() - start_).count();
  const Context& context = plan_.session.context();
  std::string line =
      fmt::format("Snapshot {} at {:.2f} s: {}", taken_, secondsSince(start_), summaryOf(snapshot));
  if (schedule_.listener && context.console && (runsOn() || schedule_.everySeconds)) {
    context.progress("");
    ::dprintf(*context.console, "%s%s\n", ::isatty(*context.console) ? "\r\x1b[K" : "",
              line.c_str());
  } else {
    context.progress(line);
  }
  if (snapshot.cause == SnapshotCause::request)
    schedule_.listener->answer(
        *std::exchange(asked_, {}),
        SnapshotResult{{}, isFpgaEmulator(plan_.session.device()), snapshot});
  if (snapshots.size() == snapshotsKept)
    snapshots.erase(snapshots.begin() + 1);
  snapshots.push_back(std::move(snapshot));
}

std::shared_ptr<SnapshotRequests::Asked> Watcher::takeRequest() const {
  if (schedule_.untilEnded && plan_.session.context().console)
    if (auto typed = typedRequest())
      return std::make_shared<SnapshotRequests::Asked>(*typed);
  return schedule_.listener ? schedule_.listener->take() : nullptr;
}

} // namespace clscope
