#pragma once

#include "analyzers/frontend/ir.h"

namespace clscope::analysis {

/// Each side of an image that is written is an array of bytes, indexed by one coordinate, so that
/// its bounds are checked. Such arrays are in this memory, where no real one can be.
constexpr Memory imageSide = Memory::generic;

} // namespace clscope::analysis
