#include "server/trace/advice.h"

#include <fmt/format.h>

namespace clscope::trace {
namespace {

using namespace tracer;

constexpr uint64_t tinyNs = 20'000;

bool readsBack(Function function) {
  using enum Function;
  return isOneOf(function, clEnqueueReadBuffer, clEnqueueReadBufferRect, clEnqueueReadImage,
                 clEnqueueMapBuffer, clEnqueueMapImage, clEnqueueSVMMap);
}

std::string commonestFailure(const std::vector<CallSummary>& calls) {
  std::pair<uint64_t, std::string> most;
  for (const CallSummary& call : calls)
    for (const auto& [error, count] : call.failures)
      most = std::max(most, {count, fmt::format("{} with {}", call.name, error)});
  return most.second;
}

} // namespace

uint64_t warmUpNs(const KernelSummary& kernel) {
  if (kernel.slowestIndex != 0 || kernel.timed < 2)
    return 0;
  uint64_t laterNs = (kernel.totalNs - kernel.maxNs) / (kernel.timed - 1);
  return kernel.maxNs > 5 * laterNs + 20'000'000 ? kernel.maxNs - laterNs : 0;
}

void Adviser::accountBusyTime(uint64_t untilNs) {
  for (; !upcoming_.empty() && upcoming_.top().first <= untilNs; upcoming_.pop()) {
    auto [startNs, endNs] = upcoming_.top();
    firstStartNs_ = std::min(firstStartNs_, startNs);
    busyNs_ += endNs - std::clamp(lastEndNs_, startNs, std::max(startNs, endNs));
    lastEndNs_ = std::max(lastEndNs_, endNs);
  }
}

void Adviser::add(const Entry& entry) {
  if (entry.record.kind != Kind::note && entry.record.error != 0)
    failures_.add(entry.endNs - entry.startNs);
  if (!entry.command || !entry.command->timed() || !entry.command->lane)
    return;
  const Execution& command = *entry.command;
  accountBusyTime(entry.startNs);
  upcoming_.emplace(command.startNs, command.endNs);

  if (command.launch() && command.durationNs() < tinyNs)
    tinyLaunches_.add(entry.endNs - entry.startNs);
  auto& lastRead = lastRead_[*command.lane];
  if (lastRead)
    readGaps_.add(command.startNs - std::min(command.startNs, *lastRead));
  lastRead.reset();
  if (command.record.blocking && readsBack(entry.record.function))
    lastRead = command.endNs;
}

void Adviser::finish(TraceResult& result) {
  accountBusyTime(UINT64_MAX);
  result.deviceBusyNs = busyNs_;
  auto& advice = result.advice;

  uint64_t spanNs = lastEndNs_ - std::min(firstStartNs_, lastEndNs_), idleNs = spanNs - busyNs_;
  if (idleNs > busyNs_ && idleNs > 1'000'000)
    advice.push_back(
        {"idle-device",
         fmt::format(
             "The device was idle for {:.1f}% of the time between its first command and its last.",
             100.0 * idleNs / spanNs),
         "See what the threads do in the timeline's gaps. Build and allocate beforehand, and "
         "enqueue the next work before waiting for the last.",
         idleNs});
  if (readGaps_.count >= 8)
    advice.push_back(
        {"blocking-reads",
         fmt::format(
             "{} times, a blocking read or map left its queue empty until the host enqueued more.",
             readGaps_.count),
         "Keep results on the device and read once, or read without blocking and wait for the "
         "event later.",
         readGaps_.ns});
  Tally rebuilds;
  for (const auto& [key, build] : log_.builds)
    if (build.count > 1) {
      rebuilds.count += build.count - 1;
      rebuilds.ns += build.totalNs - build.longestNs;
    }
  if (rebuilds.count > 0)
    advice.push_back(
        {"repeated-builds",
         fmt::format("{} of the builds repeated an earlier one, with the same program and options.",
                     rebuilds.count),
         "Build once, and keep the program and its kernels.", rebuilds.ns});
  if (tinyLaunches_.count >= 100)
    advice.push_back({"tiny-launches",
                      fmt::format("{} launches each ran for under {} µs. The cost is the host's "
                                  "time in enqueueing them.",
                                  tinyLaunches_.count, tinyNs / 1000),
                      "Give each launch more work, or fuse consecutive kernels.",
                      tinyLaunches_.ns});
  Tally warmUps;
  for (const KernelSummary& kernel : result.kernels)
    if (uint64_t ns = warmUpNs(kernel))
      warmUps.add(ns);
  if (warmUps.count > 0)
    advice.push_back({"slow-first-launch",
                      fmt::format("The first launch of {} of the kernels took far longer than the "
                                  "rest. Kernels are ranked without that excess.",
                                  warmUps.count),
                      "Some drivers compile then, and cache the result. Trace again to see.",
                      warmUps.ns});
  if (failures_.count > 0)
    advice.push_back({"failed-calls",
                      fmt::format("{} of the calls failed, most often {}.", failures_.count,
                                  commonestFailure(result.calls)),
                      "Check what these calls return. Some hosts fail on purpose, to find out what "
                      "a device has.",
                      failures_.ns});
  std::ranges::sort(advice, std::greater(), &Advice::costNs);
}

} // namespace clscope::trace
