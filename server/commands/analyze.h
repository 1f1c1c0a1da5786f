#pragma once

#include "protocol/messages/source.h"
#include "server/analysis/host.h"

namespace clscope {

/// The findings of `opencl/analyze` other than the compiler's own, for an editor. Generates no
/// code. Throws Cancelled, PeerLost, or an Error if the project's device profile is unusable.
std::vector<Finding> checkSource(const Context& context, const SourceInput& input);

/// Likewise, for a C or C++ file.
HostAnalysis checkHost(const Context& context, const SourceInput& input);

} // namespace clscope
