#pragma once

// Reads a design's records, and says what they show.

#include "protocol/messages/design.h"
#include "protocol/messages/watch.h"
#include "server/launch/plan.h"

namespace clscope {

/// Fills in the kernels and the channel ends. The report must have records.
Snapshot readSnapshot(const Watched& watched, const std::vector<Step>& steps,
                      const WatchReport& report);

/// One line: the items moved, and what the launched kernels are doing.
std::string summaryOf(const Snapshot& snapshot);

/// An error for each launched kernel that has not finished, with notes that follow its wait from
/// kernel to kernel.
std::vector<Finding> findingsOfWaits(const Snapshot& snapshot, bool deadlocked);

/// Tells a design that can never move again from one that is only slow.
class DeadlockTest {
public:
  /// Takes each snapshot in turn.
  bool isProvedBy(const Snapshot& snapshot);

private:
  std::vector<EndProfile> ends_;
  std::vector<ChannelUse> waits_;
  int confirmations_ = 0;
};

} // namespace clscope
