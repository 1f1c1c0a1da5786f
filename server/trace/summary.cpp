#include "server/trace/summary.h"

#include "protocol/opencl_errors.h"
#include "server/trace/advice.h"
#include "server/trace/describe.h"
#include "server/trace/folder.h"
#include "server/trace/nothing_traced.h"
#include "server/trace/objects.h"
#include "server/trace/timeline.h"

#include <fmt/format.h>

namespace clscope::trace {
namespace {

using namespace tracer;

constexpr size_t shapesFollowed = 4096, shapesReported = 32;

void addDuration(Durations& durations, uint64_t ns, bool isFirst) {
  durations.totalNs += ns;
  durations.minNs = isFirst ? ns : std::min(durations.minNs, ns);
  durations.maxNs = std::max(durations.maxNs, ns);
}

void addLaunch(Launches& launches, const Execution& command) {
  if (launches.launches++ == 0 || (command.timed() && command.durationNs() > launches.maxNs))
    launches.slowestIndex = command.launch()->index;
  if (command.timed())
    addDuration(launches, command.durationNs(), launches.timed++ == 0);
}

template <class T> void sortByTime(std::vector<T>& list) {
  std::ranges::sort(list, std::greater(), &T::totalNs);
}

class Tables {
public:
  explicit Tables(const Log& log) : log_(log) {}

  void add(const Entry& entry) {
    if (entry.record.kind == Kind::note)
      return;
    auto& [call, errors] = calls_[int(entry.record.function)];
    addDuration(call, entry.endNs - entry.startNs, call.count++ == 0);
    if (entry.record.error != 0)
      ++errors[entry.record.error];
    if (!entry.command)
      return;
    ++byProgress_[entry.command->record.progress];
    if (entry.command->launch())
      addKernel(*entry.command);
    else if (entry.command->record.bytesOrKernel != 0)
      addTransfer(*entry.command);
  }

  void finish(TraceResult& result) {
    for (size_t i = 0; i < std::size(calls_); ++i) {
      auto& [call, errors] = calls_[i];
      call.name = functionNames[i];
      for (auto [error, count] : errors)
        call.failures[openClErrorName(error)] = count;
      if (call.count > 0)
        result.calls.push_back(call);
    }
    for (auto& [hash, entry] : kernels_) {
      auto& [kernel, shapes] = entry;
      kernel.name = log_.kernelName(hash);
      for (const auto& [sizes, shape] : shapes)
        kernel.shapes.push_back(shape);
      sortByTime(kernel.shapes);
      kernel.shapes.resize(std::min(shapes.size(), shapesReported));
      result.kernels.push_back(kernel);
    }
    for (auto& [function, entry] : transfers_) {
      auto& [transfer, timed, timedBytes] = entry;
      if (transfer.totalNs > 0 && !transfer.name.contains("Map"))
        transfer.bytesPerSecond = 1e9 * timedBytes / transfer.totalNs;
      result.transfers.push_back(transfer);
    }
    sortByTime(result.calls);
    std::ranges::sort(result.kernels, std::greater(), [](const KernelSummary& kernel) {
      return kernel.totalNs - warmUpNs(kernel);
    });
    sortByTime(result.transfers);

    result.unfinished = byProgress_[Progress::pending];
    if (result.unfinished > 0 && !log_.live)
      result.caveats.push_back(fmt::format("{} of the commands had not been seen to end when the "
                                           "application did, and have no device time.",
                                           result.unfinished));
    if (uint64_t count = byProgress_[Progress::untimed])
      result.caveats.push_back(
          fmt::format("The driver gave no times for {} of the commands.", count));
    if (uint64_t count = byProgress_[Progress::failed])
      result.caveats.push_back(
          fmt::format("{} of the commands failed after they were enqueued.", count));
  }

private:
  using Sizes = std::array<uint64_t, 6>;

  void addKernel(const Execution& command) {
    const LaunchRecord& launch = *command.launch();
    auto& [kernel, shapes] = kernels_[launch.bytesOrKernel];
    addLaunch(kernel, command);
    Sizes sizes{};
    std::memcpy(sizes.data(), launch.extents, launch.dimensions * sizeof(LaunchRecord::Extent));
    if (shapes.size() == shapesFollowed && !shapes.contains(sizes))
      return;
    LaunchShape& shape = shapes[sizes];
    for (size_t i = 0; shape.launches == 0 && i < launch.dimensions; ++i) {
      shape.global.push_back(launch.extents[i].global);
      if (launch.extents[0].local != 0)
        shape.local.push_back(launch.extents[i].local);
    }
    addLaunch(shape, command);
  }

  void addTransfer(const Execution& command) {
    auto& [transfer, timed, timedBytes] = transfers_[command.record.function];
    if (transfer.count++ == 0)
      transfer.name = nameOfCommand(log_, command.record);
    transfer.blocking += command.record.blocking;
    transfer.bytes += command.record.bytesOrKernel;
    if (command.timed()) {
      addDuration(transfer, command.durationNs(), timed++ == 0);
      timedBytes += command.record.bytesOrKernel;
    }
  }

  const Log& log_;
  std::pair<CallSummary, std::map<int, uint64_t>> calls_[std::size(functionNames)];
  std::map<uint64_t, std::pair<KernelSummary, std::map<Sizes, LaunchShape>>> kernels_;
  std::map<Function, std::tuple<TransferSummary, uint64_t, uint64_t>> transfers_;
  std::map<Progress, uint64_t> byProgress_;
};

void addCaveats(const Log& log, const RunInfo& run, TraceResult& result) {
  if (log.dropped)
    result.caveats.emplace_back("The log's disk ran short of space, so later calls are missing. "
                                "Give --log a folder with more room.");
  else if (result.calls.empty())
    result.caveats.push_back(whyNothingWasTraced(log.path, run, log.live && !run.ended));
  std::vector<std::string> untraced;
  std::ranges::copy_if(log.extensionFunctions, std::back_inserter(untraced), [](auto& name) {
    return name.starts_with("clEnqueue") || name.contains("Alloc");
  });
  if (!untraced.empty())
    result.caveats.push_back(fmt::format(
        "The application looked up extension functions, and calls of them are not traced: {}.",
        fmt::join(untraced, ", ")));
  if (!log.captures.empty())
    result.caveats.emplace_back(
        "Capturing waits for the device, so the timeline has gaps around the captured launches.");
}

} // namespace

TraceResult summarise(const Log& log, const std::stop_token& stop) {
  Tables tables(log);
  Objects objects;
  Adviser adviser(log);
  TimelineBuilder timeline(log, 0, UINT64_MAX, TimelineRequest().spans);
  uint64_t endNs = log.durationNs;
  log.forEach(stop, [&](const Entry& entry) {
    tables.add(entry);
    objects.add(entry);
    adviser.add(entry);
    timeline.add(entry);
    if (entry.command)
      endNs = std::max(endNs, entry.command->endNs);
  });

  RunInfo run = runInfoOf(log.path);
  TraceResult result{.command = run.command,
                     .folder = run.folder,
                     .log = log.path,
                     .live = log.live,
                     .exitStatus = run.exitStatus,
                     .ended = run.ended,
                     .printed = recentOutputOf(log.path),
                     .devices = {log.devices.begin(), log.devices.end()},
                     .durationNs = endNs,
                     .peakMemoryBytes = objects.peakBytes(),
                     .timeline = timeline.finish()};
  result.timeline.toNs = endNs;
  tables.finish(result);
  adviser.finish(result);
  for (const auto& [key, build] : log.builds)
    if (build.count > 0)
      result.builds.push_back(build);
  sortByTime(result.builds);
  if (!log.live)
    result.leaks = objects.leaks();
  addCaveats(log, run, result);
  return result;
}

} // namespace clscope::trace
