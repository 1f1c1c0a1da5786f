#pragma once

#include "protocol/messages/instrument.h"
#include "protocol/messages/watch.h"

namespace clscope {

/// Rewrites a kernel's source so that it observes itself with the requested probes.
Instrumented instrumentKernel(const InstrumentRequest& request);

/// Rewrites all of a program's kernels so that they can be observed while they run.
Watched instrumentDesign(const WatchRequest& request);

} // namespace clscope
