#pragma once

#include "server/tracer/format.h"

#include <map>

namespace clscope::trace {

/// Puts a device's times on the host's clock. A driver stamps a command as queued during the call
/// that enqueues it, so every command bounds the offset between the clocks from both sides. The
/// offset used is the highest lower bound, so no command starts before it was enqueued, and it is
/// found for each short stretch of time, because clocks drift.
class DeviceClock {
public:
  /// Some drivers give no time of queueing, or a later one than the start.
  static uint64_t queuedNs(const tracer::CommandRecord& command);

  void observe(const tracer::CommandRecord& command);
  void add(const DeviceClock& other);
  /// Call after the last observation.
  void settle();
  /// What to add to this command's times.
  int64_t offsetFor(const tracer::CommandRecord& command) const;

private:
  struct Bounds {
    int64_t lower = INT64_MIN;
    int64_t upper = INT64_MAX;
  };
  void narrow(uint64_t stretch, Bounds bounds);

  std::map<uint64_t, Bounds> stretches_;
};

} // namespace clscope::trace
