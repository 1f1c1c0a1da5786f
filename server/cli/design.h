#pragma once

#include "protocol/messages/profile.h"
#include "server/cli/terminal.h"

namespace clscope {

/// The snapshots, and the last one's kernels, channels and lines.
void printDesign(const ProfileResult& result, Terminal& terminal);
void printVendorCounters(const VendorCounters& vendor, Terminal& terminal);

} // namespace clscope
