#pragma once

// What the server asks of the rewriter, and what it needs to read the rewritten kernel's records.

#include "protocol/messages/kernel.h"
#include "protocol/messages/source.h"
#include "protocol/messages/work.h"

namespace clscope {

CLSCOPE_ENUM(Probe, bounds, division, divergence, shadow, writtenValues, nan, counts, timeline,
             trace)
CLSCOPE_ENUM(DeviceClock, none, ptx, x86, khr)

CLSCOPE_ENUM(SiteKind, access, branch, loop, barrier, other)

/// A sum of counters: +n adds and -n subtracts counter n. Counter 1 is the number of work-items.
using Count = std::vector<int32_t>;

/// A place in the user's code that a probe observes.
struct Site : Location {
  SiteKind kind = SiteKind::other;
  std::string text;
  /// Where it is spelt, if that is inside a macro.
  std::optional<Location> inMacro;

  Space space = Space::private_;
  uint64_t bytes = 0;
  bool reads = false;
  bool writes = false;
  bool atomic = false;
  bool isVolatile = false;
  /// The allocations that it may touch.
  std::vector<uint32_t> allocations;
  /// What shadow cells call it. Unique among the accesses that share an allocation.
  std::optional<uint32_t> colour;

  Count executions;
  Count taken;
  /// For a loop, how often it was reached and how often its body ran.
  Count entries;
  Count iterations;
  /// The site of the innermost loop around it.
  std::optional<uint32_t> loop;
};
CLSCOPE_FIELDS_WITH_BASE(Site, Location, kind, text, inMacro, space, bytes, reads, writes, atomic,
                         isVolatile, allocations, colour, executions, taken, entries, iterations,
                         loop)

/// A buffer or a variable that pointers lead into. Number 0 stands for none.
struct Allocation {
  std::string name;
  Space space = Space::private_;
  uint64_t elementBytes = 1;
  /// For a variable.
  uint64_t bytes = 0;
  std::optional<uint32_t> parameter;
  /// If it has shadow in global memory: `cells` words for each `granule` bytes, and for a local
  /// allocation that for each work-group.
  uint32_t granule = 0;
  uint32_t cells = 0;
};
CLSCOPE_FIELDS(Allocation, name, space, elementBytes, bytes, parameter, granule, cells)

/// Of a shadow cell. From the lowest bit: five flags, the colour, who came, and the epoch.
struct CellLayout {
  uint32_t colourBits = 0;
  uint32_t whoBits = 0;
};
CLSCOPE_FIELDS(CellLayout, colourBits, whoBits)
namespace cell {
constexpr uint32_t read = 1, written = 2, atomic = 4, many = 8, initialized = 16, flagBits = 5;
} // namespace cell

/// Each site has a record for each of these.
CLSCOPE_ENUM(Fault, outside, index, misaligned, uninitialized, race, writeRace, sameValue,
             divergence, division, nan, tooManyBarriers)
constexpr uint32_t faultsPerSite = uint32_t(Fault::tooManyBarriers) + 1;

/// Who a race is with: a work-item of the same group, any work-item, or another group.
enum class Rival : uint32_t { groupMate, item, group };

/// The first occurrence of a fault. The buffer starts with scratch space for contained accesses.
struct FaultRecord {
  static constexpr uint32_t countLimit = 1000;
  uint32_t count;
  uint32_t item[3];
  uint32_t allocation;
  uint32_t offsetLow, offsetHigh;
  /// An array's bound, a rival's cell, or the site where a work-item left the others.
  uint32_t detail;
  Rival rival;
  /// The greatest offset of any occurrence, in units of 16 bytes.
  uint32_t reach;
};

struct ThreadRecord {
  uint32_t startLow, startHigh, endLow, endHigh, unit, steps;
};

/// One of a sampled work-item's events. Its first gives their number, and the clock's own cost.
struct TraceEvent {
  uint32_t site;
  /// An address's low bits, or whether a branch was taken.
  uint32_t value;
  uint32_t ticks;
};

/// What each execution of some of a line's code does.
struct LineWork : Work {
  std::string file;
  uint32_t line = 0;
  Count times;
  /// Whether a statement or a loop's test starts here, so that `times` counts the line.
  bool starts = false;
};
CLSCOPE_FIELDS_WITH_BASE(LineWork, Work, file, line, times, starts)

struct Instrumented {
  std::string text;
  /// The kernel's added parameters, in order: buffers, and sizes as wide as the device's addresses.
  std::vector<std::string> hidden;
  std::vector<Site> sites;
  std::vector<Allocation> allocations;
  std::vector<Note> unchecked;
  uint64_t scratchBytes = 0;
  /// By Rival.
  std::vector<CellLayout> layouts;
  /// How many copies of the counters there are, to spread contention, and how many are in each.
  uint32_t stripes = 0;
  uint32_t counters = 0;
  /// Those that no work-item raises twice. Each two share the first one's first sum, 16 bits each.
  std::vector<uint32_t> paired;
  std::vector<LineWork> work;
};
CLSCOPE_FIELDS(Instrumented, text, hidden, sites, allocations, unchecked, scratchBytes, layouts,
               stripes, counters, paired, work)

/// What the rewriter may take for granted about an argument.
struct ArgumentFacts {
  /// Of a __local argument. Other sizes are passed at each launch, so changing them needs no build.
  uint64_t localBytes = 0;
  std::optional<uint32_t> aliasOf;
  uint64_t aliasOffset = 0;
  /// For a sampler: whether reading outside the image is undefined.
  bool unaddressed = false;
};
CLSCOPE_FIELDS(ArgumentFacts, localBytes, aliasOf, aliasOffset, unaddressed)

/// Every `groupStride`-th work-group is recorded, `groups` in all, with `perGroup` records each.
struct GroupSample {
  uint64_t groupStride = 1;
  uint64_t groups = 0;
  uint64_t perGroup = 1;
  /// Threads: the work-items in one. Traces: the events that one work-item may record.
  uint64_t size = 1;
};
CLSCOPE_FIELDS(GroupSample, groupStride, groups, perGroup, size)

struct InstrumentRequest : SourceInput {
  static constexpr auto method = "instrument";
  using Result = Instrumented;
  std::string kernel;
  std::vector<Probe> probes;
  /// Three of each.
  std::vector<uint64_t> global;
  std::vector<uint64_t> local;
  std::vector<ArgumentFacts> arguments;
  uint64_t freeLocalBytes = 0;
  bool isCpu = false;
  /// Whether a group's work-items take turns on one thread, so that local memory needs no atomics.
  bool serialGroups = false;
  DeviceClock clock = DeviceClock::none;
  GroupSample threads;
  GroupSample traces;

  bool has(Probe probe) const { return std::ranges::contains(probes, probe); }
  uint64_t groupsAlong(size_t i) const { return (global[i] + local[i] - 1) / local[i]; }
  uint64_t groupCount() const { return groupsAlong(0) * groupsAlong(1) * groupsAlong(2); }
  uint64_t groupSize() const { return local[0] * local[1] * local[2]; }
};
CLSCOPE_FIELDS_WITH_BASE(InstrumentRequest, SourceInput, kernel, probes, global, local, arguments,
                         freeLocalBytes, isCpu, serialGroups, clock, threads, traces)

} // namespace clscope
