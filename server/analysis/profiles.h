#pragma once

#include "protocol/messages/device_profile.h"
#include "protocol/messages/launch.h"
#include "server/commands/context.h"

namespace clscope {

/// A built-in profile by its name or its vendor's, or the one in a .json file.
DeviceProfile profileNamed(const std::string& name);

/// What the device's compiler would define. Those of an FPGA switch its dialect on.
void addMacrosOf(const DeviceProfile& profile, CompileOptions& options);

/// The profile of a real device, from what its driver reports.
DeviceProfile captureProfile(const Context& context, const Placement& placement);

} // namespace clscope
