#pragma once

#include "protocol/messages/design.h"

namespace clscope {

/// `status` is what clGetProfileDataDeviceIntelFPGA last returned, and `readings` is how often it
/// succeeded.
VendorCounters describeVendorCounters(int32_t status, uint32_t readings, bool emulated,
                                      const std::optional<std::string>& file,
                                      const std::string& binary = "DESIGN.aocx");

} // namespace clscope
