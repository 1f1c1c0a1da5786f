#pragma once

#include "protocol/messages/instrument.h"

namespace clscope {

/// Rewrites a kernel's source so that it observes itself with the requested probes.
Instrumented instrumentKernel(const InstrumentRequest& request);

} // namespace clscope
