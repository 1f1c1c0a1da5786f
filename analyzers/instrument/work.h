#pragma once

#include "analyzers/instrument/kernel.h"

namespace clscope::instrument {

/// The operations of this node alone, and its reading or writing of images. A vector operation
/// counts once for each lane, and what is constant does not count.
Work workOf(const Kernel& kernel, const Stmt* node);

Work trafficOf(Space space, uint64_t bytes, bool reads, bool writes);

} // namespace clscope::instrument
