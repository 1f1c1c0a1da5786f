#include "server/observe/views.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace clscope {
namespace {

constexpr size_t binCount = 64;

struct Thread {
  double start, end;
  uint32_t unit, steps;
  uint64_t group;
};

std::vector<Thread> threadsOf(const Bytes& bytes, uint64_t perGroup) {
  auto wide = [](uint32_t low, uint32_t high) { return uint64_t(high) << 32 | low; };
  auto records = bytes.as<ThreadRecord>().subspan(1);
  uint64_t first = UINT64_MAX;
  for (const ThreadRecord& record : records)
    if (record.steps)
      first = std::min(first, wide(record.startLow, record.startHigh));
  std::vector<Thread> threads;
  for (size_t i = 0; i < records.size(); ++i) {
    uint64_t start = wide(records[i].startLow, records[i].startHigh),
             end = wide(records[i].endLow, records[i].endHigh);
    if (records[i].steps)
      threads.push_back({double(start - first), double(std::max(end, start + 1) - first),
                         records[i].unit, records[i].steps, i / perGroup});
  }
  std::ranges::sort(threads, {}, &Thread::start);
  return threads;
}

/// Even bins from 0 to `highest`, with whole numbers as their edges.
class Histogram {
public:
  explicit Histogram(double highest) : width_(std::ceil((highest + 1) / binCount)) {
    for (size_t i = 0; double(i) * width_ <= highest; ++i)
      bins.push_back({double(i) * width_, double(i + 1) * width_});
  }
  void add(double at, double amount) {
    bins[std::min(size_t(at / width_), bins.size() - 1)].value += amount;
  }
  /// Adds `level` to the mean over that range.
  void cover(double from, double to, double level) {
    for (size_t i = from / width_; i < bins.size() && bins[i].from < to; ++i)
      bins[i].value += level * (std::min(to, bins[i].to) - std::max(from, bins[i].from)) / width_;
  }
  std::vector<Bin> bins;

private:
  double width_;
};

/// Where the device does not say which unit ran a group, each goes to the one that is free first.
void schedule(std::vector<Thread>& threads, uint32_t units, bool hasClock) {
  std::vector<double> freeAt(std::max(units, 1U));
  std::map<uint64_t, std::pair<uint32_t, double>> places;
  for (Thread& thread : threads) {
    auto [place, isNew] = places.try_emplace(thread.group);
    auto& [unit, start] = place->second;
    if (isNew) {
      unit = std::ranges::min_element(freeAt) - freeAt.begin();
      start = freeAt[unit];
    }
    thread.unit = unit;
    if (!hasClock) {
      thread.start = start;
      thread.end = start + thread.steps;
    }
    freeAt[unit] = std::max(freeAt[unit], thread.end);
  }
}

/// `threads` are in order of their starts on each unit.
void fillUnits(const std::vector<Thread>& threads, uint64_t stride, uint32_t unitCount,
               ExecutionUnitsView& view) {
  std::map<uint32_t, std::pair<UnitLoad, double>> units;
  std::set<uint64_t> groups;
  for (const Thread& thread : threads) {
    auto& [load, busyUntil] = units[thread.unit];
    load.groups += groups.insert(thread.group).second * stride;
    load.busy += std::max(0.0, thread.end - std::max(thread.start, busyUntil));
    busyUntil = std::max(busyUntil, thread.end);
    view.span = std::max(view.span, thread.end);
  }
  for (uint32_t idle = 0; units.size() < unitCount; ++idle)
    units.try_emplace(idle);
  for (auto& [unit, entry] : units)
    view.units.push_back({unit, entry.first.groups, entry.first.busy});
}

void fillActivity(const std::vector<Thread>& threads, double weight, bool hasClock,
                  ProfileResult& result) {
  std::vector<std::pair<double, int>> changes;
  auto durationOf = [&](const Thread& thread) {
    return hasClock ? thread.end - thread.start : thread.steps;
  };
  double longest = 0;
  for (const Thread& thread : threads) {
    changes.insert(changes.end(), {{thread.start, 1}, {thread.end, -1}});
    longest = std::max(longest, durationOf(thread));
  }
  std::ranges::sort(changes);
  int64_t active = 0, peak = 0;
  for (auto [time, change] : changes)
    peak = std::max(peak, active += change);

  Histogram overTime(changes.back().first - 1), atLevel(double(peak) * weight), durations(longest);
  for (size_t i = 0; i + 1 < changes.size(); ++i) {
    double level = double(active += changes[i].second) * weight;
    overTime.cover(changes[i].first, changes[i + 1].first, level);
    atLevel.add(level, changes[i + 1].first - changes[i].first);
  }
  for (const Thread& thread : threads)
    durations.add(durationOf(thread), weight);
  result.threadsPerTime.active = overTime.bins;
  result.ticksPerThread.timeAtThreads = atLevel.bins;
  result.ticksPerThread.durations = durations.bins;
}

/// Without the slowest hundredth, since one interruption can outweigh all the rest.
double trimmedMean(std::vector<uint32_t> ticks) {
  auto kept = ticks.end() - ticks.size() / 100;
  std::ranges::nth_element(ticks, kept);
  return std::accumulate(ticks.begin(), kept, 0.0) / double(kept - ticks.begin());
}

} // namespace

void describeThreads(const Observer& observer, const Bytes& records, const Device& device,
                     ProfileResult& result) {
  const InstrumentRequest& request = observer.request;
  const GroupSample& sample = request.threads;
  std::vector<Thread> threads = threadsOf(records, sample.perGroup);
  if (threads.empty())
    fail(Blame::environment, "read the timeline",
         "no thread of the instrumented kernel reported its end",
         "Run clscope sanitize: the kernel may overwrite memory that is not its own.");
  uint64_t threadsInGroup = (request.groupSize() + sample.size - 1) / sample.size;
  double weight = double(sample.groupStride * threadsInGroup) / double(sample.perGroup);
  bool hasClock = request.clock != DeviceClock::none, knowsUnits = threads[0].unit != UINT32_MAX;

  std::string what = request.isCpu ? "A thread is a work-group." : "A thread is a warp.";
  if (weight > 1)
    what += fmt::format(" One in {:g} was recorded.", weight);
  View timed{Origin::measured, request.clock == DeviceClock::ptx ? "ns" : "ticks",
             what + " From the device's clock, while the kernel also counted."};
  if (!hasClock)
    timed = {Origin::counted, "steps",
             what + " With no clock, time is the order of starts and ends, and a duration is the "
                    "branches taken."};
  static_cast<View&>(result.threadsPerTime) = static_cast<View&>(result.ticksPerThread) = timed;
  fillActivity(threads, weight, hasClock, result);

  if (!knowsUnits) {
    schedule(threads, device.computeUnits, hasClock);
    timed.origin = Origin::modelled;
    timed.method +=
        " The device does not name its units, so each group is put on the one that is free first.";
  }
  static_cast<View&>(result.executionUnits) = timed;
  fillUnits(threads, sample.groupStride, device.computeUnits, result.executionUnits);
}

LatencyView latencyOf(const Observer& tracer, const std::vector<SiteSample>& samples) {
  bool hasClock = tracer.request.clock != DeviceClock::none;
  LatencyView view{
      {Origin::measured, "ticks",
       "From each load until its value is used, and across each barrier, in the sampled "
       "groups, less the clock's own cost. Stores do not wait."}};
  if (tracer.request.isCpu)
    view.method +=
        " On a CPU, a barrier's time is that of the group's other work-items, probes included.";
  if (!hasClock)
    view = {{Origin::modelled, "transactions",
             "With no clock: an access's transactions for each warp, and the warps that a barrier "
             "waits for."}};
  for (size_t i = 0; i < samples.size(); ++i) {
    const Site& site = tracer.sites[i];
    const SiteSample& sample = samples[i];
    bool isBarrier = site.kind == SiteKind::barrier;
    bool shown = isBarrier || site.reads || (site.writes && !hasClock);
    if (sample.visits == 0 || !shown)
      continue;
    double mean = hasClock    ? trimmedMean(sample.ticks)
                  : isBarrier ? std::ceil(double(tracer.request.groupSize()) / 32)
                              : double(sample.transactions) / double(sample.visits);
    view.sites.push_back({site, site.text, mean, sample.lanes});
  }
  if (view.sites.empty())
    view.method =
        "The sampled groups made no load from a buffer or from local memory, and met no barrier.";
  return view;
}

} // namespace clscope
