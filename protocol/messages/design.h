#pragma once

// The profile of a design: a program whose kernels talk through channels, or never end.

#include "protocol/messages/channel.h"
#include "protocol/messages/kernel.h"
#include "protocol/messages/result.h"

namespace clscope {

/// A call that reads or writes a channel, in one replica of a kernel.
struct ChannelUse : Location {
  /// With their indices, such as "stage[1]" and "input[1]".
  std::string kernel;
  std::string channel;
  bool write = false;
  bool blocking = false;
  /// Whether the channel's other end is outside the design.
  bool io = false;
  bool operator==(const ChannelUse&) const = default;
};
CLSCOPE_FIELDS_WITH_BASE(ChannelUse, Location, kernel, channel, write, blocking, io)

struct EndProfile : ChannelUse {
  uint64_t items = 0;
  /// Attempts that found the channel empty, or full.
  uint64_t stalls = 0;
  /// Of the channel: as declared, and the items that were in it when it was read.
  std::optional<uint64_t> capacity;
  std::optional<double> averageDepth;
  std::optional<uint64_t> greatestDepth;
};
CLSCOPE_FIELDS_WITH_BASE(EndProfile, ChannelUse, items, stalls, capacity, averageDepth,
                         greatestDepth)

struct LineCount {
  std::string file;
  uint32_t line = 0;
  uint64_t executions = 0;
};
CLSCOPE_FIELDS(LineCount, file, line, executions)

/// `queued` is behind another kernel, and `unlaunched` is no part of the launch.
CLSCOPE_ENUM(KernelState, unlaunched, queued, running, waiting, finished)

/// A kernel, or one replica of an autorun kernel.
struct ReplicaProfile : Location {
  std::string name;
  bool autorun = false;
  KernelState state = KernelState::running;
  std::optional<ChannelUse> waitsOn;
  std::vector<LineCount> lines;
};
CLSCOPE_FIELDS_WITH_BASE(ReplicaProfile, Location, name, autorun, state, waitsOn, lines)

CLSCOPE_ENUM(SnapshotCause, interval, request, finished, ended, timeout, deadlock)

/// Counts run from the design's start.
struct Snapshot {
  uint32_t number = 0;
  SnapshotCause cause = SnapshotCause::interval;
  uint64_t elapsedNs = 0;
  /// How often the kernels have been launched.
  uint32_t launches = 0;
  std::vector<ReplicaProfile> kernels;
  std::vector<EndProfile> ends;
};
CLSCOPE_FIELDS(Snapshot, number, cause, elapsedNs, launches, kernels, ends)

/// What came of calling clGetProfileDataDeviceIntelFPGA.
struct VendorCounters {
  uint32_t readings = 0;
  /// A copy of profile.mon, if the runtime wrote one.
  std::optional<std::string> file;
  /// How to open it, or why there is none.
  std::string message;
};
CLSCOPE_FIELDS(VendorCounters, readings, file, message)

struct DesignProfile {
  Origin origin = Origin::counted;
  /// Whether stalls and depths come from the scheduling of an emulator's threads.
  bool emulated = false;
  /// What they mean on this device.
  std::string method;
  std::vector<Signature> kernels;
  std::vector<FpgaChannel> channels;
  /// The first and the most recent.
  std::vector<Snapshot> snapshots;
  /// Set where the platform has the function.
  std::optional<VendorCounters> vendor;
};
CLSCOPE_FIELDS(DesignProfile, origin, emulated, method, kernels, channels, snapshots, vendor)

struct SnapshotResult : CommandResult {
  bool emulated = false;
  Snapshot snapshot;
};
CLSCOPE_FIELDS_WITH_BASE(SnapshotResult, CommandResult, emulated, snapshot)

/// Asks an opencl/profile that is under way for the design's counts so far.
struct SnapshotRequest {
  static constexpr auto method = "opencl/snapshot";
  using Result = SnapshotResult;
  std::string source;
  std::optional<bool> launch;
  std::optional<bool> wait;
  std::optional<bool> end;

  static constexpr FieldHelp help[] = {
      {"source", "The \"source\" that opencl/profile was given."},
      {"launch", "Launch the kernels again first, once they have finished."},
      {"wait", "Take it when the launched kernels have finished, and not at once."},
      {"end", "Then stop the design, so that opencl/profile returns."}};
};
CLSCOPE_FIELDS(SnapshotRequest, source, launch, wait, end)

} // namespace clscope
