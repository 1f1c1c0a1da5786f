#pragma once

#include "protocol/messages/run.h"
#include "server/launch/scalars.h"

#include <functional>

namespace clscope {

/// What applies where the user gives none: integers exactly, and floats to a relative error that
/// allows for a device's fused and reordered arithmetic.
Tolerance defaultTolerance(const ValueType& type);

/// Compares two buffers of one size, scalar by scalar. Padding is ignored, and a NaN equals a NaN.
/// `onMismatch` receives the index of each element that differs.
Comparison compareData(const ValueType& type, const Bytes& actual, const Bytes& expected,
                       const std::optional<Tolerance>& tolerance,
                       const std::function<void(uint64_t)>& onMismatch = {});

} // namespace clscope
