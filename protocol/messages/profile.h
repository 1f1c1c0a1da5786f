#pragma once

#include "protocol/messages/design.h"
#include "protocol/messages/roofline.h"
#include "protocol/messages/run.h"
#include "protocol/messages/work.h"

namespace clscope {

struct LineProfile : Work {
  std::string file;
  uint32_t line = 0;
  uint64_t executions = 0;
  /// Its part of the kernel's cost, from 0 to 1. Modelled from the counts.
  double share = 0;
  std::string text;
};
CLSCOPE_FIELDS_WITH_BASE(LineProfile, Work, file, line, executions, share, text)

struct LoopProfile : Location {
  uint64_t entries = 0;
  uint64_t iterations = 0;
};
CLSCOPE_FIELDS_WITH_BASE(LoopProfile, Location, entries, iterations)

struct BranchProfile : Location {
  std::string text;
  uint64_t executions = 0;
  uint64_t taken = 0;
  /// In the sampled groups: how often a warp came here, and how often its lanes then disagreed.
  uint64_t warpVisits = 0;
  uint64_t warpSplits = 0;
};
CLSCOPE_FIELDS_WITH_BASE(BranchProfile, Location, text, executions, taken, warpVisits, warpSplits)

struct AccessProfile : Location {
  std::string text;
  Space space = Space::global;
  bool write = false;
  uint64_t bytes = 0;
  uint64_t executions = 0;
  /// Per warp, in the sampled groups: segments of global memory touched, or passes through the
  /// banks of local memory. Unset where there is no address or no sample.
  std::optional<double> transactions;
  std::optional<double> idealTransactions;
};
CLSCOPE_FIELDS_WITH_BASE(AccessProfile, Location, text, space, write, bytes, executions,
                         transactions, idealTransactions)

/// How warp figures were obtained.
struct Sampling {
  /// Counted where the device has such warps, and modelled where it does not.
  Origin origin = Origin::modelled;
  uint32_t warpSize = 32;
  uint64_t sampledGroups = 0;
  uint64_t groups = 0;
  std::string method;
};
CLSCOPE_FIELDS(Sampling, origin, warpSize, sampledGroups, groups, method)

struct View {
  Origin origin = Origin::measured;
  /// Of its times, such as "ticks" or "operations".
  std::string unit;
  std::string method;
};
CLSCOPE_FIELDS(View, origin, unit, method)

struct UnitLoad {
  uint32_t unit = 0;
  uint64_t groups = 0;
  double busy = 0;
};
CLSCOPE_FIELDS(UnitLoad, unit, groups, busy)

struct ExecutionUnitsView : View {
  /// From the first start to the last end.
  double span = 0;
  std::vector<UnitLoad> units;
};
CLSCOPE_FIELDS_WITH_BASE(ExecutionUnitsView, View, span, units)

struct Bin {
  double from = 0;
  double to = 0;
  double value = 0;
};
CLSCOPE_FIELDS(Bin, from, to, value)

struct TicksPerThreadView : View {
  /// Bins of the number of active threads, each with the time spent there.
  std::vector<Bin> timeAtThreads;
  /// Bins of duration, each with its number of threads.
  std::vector<Bin> durations;
};
CLSCOPE_FIELDS_WITH_BASE(TicksPerThreadView, View, timeAtThreads, durations)

struct ThreadsPerTimeView : View {
  /// Bins of time, each with the mean number of active threads.
  std::vector<Bin> active;
};
CLSCOPE_FIELDS_WITH_BASE(ThreadsPerTimeView, View, active)

struct SiteLatency : Location {
  /// The access or the barrier, as written.
  std::string text;
  double mean = 0;
  uint64_t samples = 0;
};
CLSCOPE_FIELDS_WITH_BASE(SiteLatency, Location, text, mean, samples)

struct LatencyView : View {
  std::vector<SiteLatency> sites;
};
CLSCOPE_FIELDS_WITH_BASE(LatencyView, View, sites)

struct Verdict {
  Origin origin = Origin::modelled;
  /// What limits the kernel, in one sentence.
  std::string limit;
  /// The lines that matter most, each with why.
  std::vector<Note> lines;
  std::vector<std::string> advice;
};
CLSCOPE_FIELDS(Verdict, origin, limit, lines, advice)

struct ProfileResult : RunResult {
  Verdict verdict;
  Work totals;
  std::vector<LineProfile> lines;
  std::vector<LoopProfile> loops;
  std::vector<BranchProfile> branches;
  std::vector<AccessProfile> accesses;
  Sampling sampling;
  ExecutionUnitsView executionUnits;
  TicksPerThreadView ticksPerThread;
  ThreadsPerTimeView threadsPerTime;
  LatencyView latency;
  /// The counting kernel's device time, to set beside `time.medianNs`.
  uint64_t countingNs = 0;
  std::optional<Roofline> roofline;
  /// For a design, which has this, `verdict` and `lines` in place of the other views.
  std::optional<DesignProfile> design;
};
CLSCOPE_FIELDS_WITH_BASE(ProfileResult, RunResult, verdict, totals, lines, loops, branches,
                         accesses, sampling, executionUnits, ticksPerThread, threadsPerTime,
                         latency, countingNs, roofline, design)

struct ProfileRequest : Launch {
  static constexpr auto method = "opencl/profile";
  using Result = ProfileResult;
  std::optional<bool> noClock;
  std::optional<uint32_t> warpSize;
  std::optional<double> every;
  std::optional<double> duration;
  std::optional<bool> watch;

  static constexpr FieldHelp help[] = {
      {"noClock", "Fill the views from counts and ordering, as on a device with no clock."},
      {"warpSize", "The lanes in a warp, to model another device's."},
      {"every", "For an FPGA design: seconds between snapshots."},
      {"duration", "For an FPGA design: seconds to let it run, whether or not its kernels end."},
      {"watch", "For an FPGA design: let it run until opencl/snapshot ends it."}};
};
CLSCOPE_FIELDS_WITH_BASE(ProfileRequest, Launch, noClock, warpSize, every, duration, watch)

} // namespace clscope
