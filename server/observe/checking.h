#pragma once

#include "server/observe/observer.h"

namespace clscope {

struct FoundFault : FaultRecord {
  uint32_t site;
  Fault fault;
};

struct Checked {
  std::shared_ptr<const Observer> observer;
  std::vector<FoundFault> faults;
  /// The first pass, with the kernel's outputs if they were asked for.
  Launched launched;
  uint32_t passes = 0;
  uint64_t shadowBytes = 0;
  uint64_t deviceNs = 0;
  uint64_t checkedNs = 0;
};

/// Runs the plan under checking probes. If the shadow memory is over `shadowLimit`, or over what
/// the device can hold, each of several passes checks one window of it.
Checked check(Plan& plan, std::vector<Probe> probes, bool readOutputs,
              uint64_t shadowLimit = UINT64_MAX);

/// Turns fault records into findings with witnesses, and folds repeats.
std::vector<Finding> findingsOf(const Checked& checked, const Plan& plan);

} // namespace clscope
