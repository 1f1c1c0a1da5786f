#pragma once

#include "protocol/messages/devices.h"
#include "protocol/messages/roofline.h"

namespace clscope {

struct PeaksResult : CommandResult {
  Device device;
  DevicePeaks peaks;
};
CLSCOPE_FIELDS_WITH_BASE(PeaksResult, CommandResult, device, peaks)

/// Measures afresh, and replaces the cached peaks that `profile` uses.
struct PeaksRequest : Placement {
  static constexpr auto method = "opencl/peaks";
  using Result = PeaksResult;
};
CLSCOPE_FIELDS_WITH_BASE(PeaksRequest, Placement)

} // namespace clscope
