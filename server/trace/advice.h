#pragma once

#include "server/trace/log.h"

#include <queue>

namespace clscope::trace {

/// What a kernel's first launch took beyond the later ones, if that is far more. Some drivers
/// finish compiling a kernel within its first launch.
uint64_t warmUpNs(const KernelSummary& kernel);

/// Watches for the ways in which a host wastes its device.
class Adviser {
public:
  explicit Adviser(const Log& log) : log_(log), lastRead_(log.lanes.size()) {}

  void add(const Entry& entry);
  /// Fills in `advice` and `deviceBusyNs`, once the rest of the summary is there.
  void finish(TraceResult& result);

private:
  struct Tally {
    uint64_t count = 0, ns = 0;
    void add(uint64_t more) {
      ++count;
      ns += more;
    }
  };
  using Interval = std::pair<uint64_t, uint64_t>;

  void accountBusyTime(uint64_t untilNs);

  const Log& log_;
  /// Commands are seen in the order of enqueueing, and so wait here until none can start earlier.
  std::priority_queue<Interval, std::vector<Interval>, std::greater<>> upcoming_;
  uint64_t busyNs_ = 0, firstStartNs_ = UINT64_MAX, lastEndNs_ = 0;
  /// By queue: when its last command ended, if that was a blocking read.
  std::vector<std::optional<uint64_t>> lastRead_;
  Tally readGaps_, tinyLaunches_, failures_;
};

} // namespace clscope::trace
