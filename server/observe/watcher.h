#pragma once

#include "server/observe/snapshot_requests.h"
#include "server/observe/snapshots.h"

namespace clscope {

/// When to take snapshots of a design, and when to stop it.
struct Schedule {
  std::optional<double> everySeconds;
  std::optional<double> durationSeconds;
  /// Whether it runs on until a request, or the console, ends it.
  bool untilEnded = false;
  /// Without one, snapshots are neither asked for nor announced.
  SnapshotRequests::Listener* listener = nullptr;
};

/// Decides each of the agent's steps in a watched launch, and keeps what it reports.
class Watcher {
public:
  Watcher(const Plan& plan, const Watched& watched, const Schedule& schedule);

  /// For KernelCall::watch.
  std::optional<WatchOrder> next(const WatchReport& report);

  std::vector<Snapshot> snapshots;
  bool finished = false;
  bool deadlocked = false;
  bool timedOut = false;
  std::optional<int32_t> vendorStatus;
  uint32_t vendorReadings = 0;
  std::optional<std::string> vendorFile;

private:
  /// A collection that is under way. One with no cause only looks for a deadlock.
  struct Collection {
    std::optional<SnapshotCause> cause;
    bool last = false;
    Clock::time_point start = Clock::now();
  };

  WatchOrder decide();
  WatchOrder launch();
  WatchOrder collect(std::optional<SnapshotCause> cause, bool last = false);
  void keep(Snapshot snapshot);
  std::shared_ptr<SnapshotRequests::Asked> takeRequest() const;
  bool runsOn() const { return schedule_.untilEnded || schedule_.durationSeconds; }

  const Plan& plan_;
  const Watched& watched_;
  Schedule schedule_;
  bool canProveDeadlock_;
  DeadlockTest deadlockTest_;
  uint32_t launches_ = 0, taken_ = 0;
  /// Whether a snapshot shows how the last launch came to rest.
  bool restSeen_ = false;
  bool ending_ = false;
  std::optional<Collection> collection_;
  std::shared_ptr<SnapshotRequests::Asked> asked_;
  Clock::time_point start_, launched_, lastInterval_, lastLook_;
};

} // namespace clscope
