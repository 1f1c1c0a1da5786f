#pragma once

// Checks of a kernel's cost against a device.

#include "analyzers/cost/cost.h"

namespace clscope::analysis {

struct CostedKernel {
  const Kernel& kernel;
  const Behaviour& behaviour;
  const std::vector<WaveAccess>& accesses;
  const DeviceProfile& profile;
};

void checkStridedAccess(const CostedKernel& costed, std::vector<Finding>& findings);
void checkBankConflicts(const CostedKernel& costed, std::vector<Finding>& findings);
void checkPrivateArrays(const CostedKernel& costed, std::vector<Finding>& findings);
void checkDeviceLimits(const CostedKernel& costed, std::vector<Finding>& findings);

} // namespace clscope::analysis
