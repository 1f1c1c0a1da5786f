#pragma once

#include "protocol/messages/profile.h"
#include "protocol/messages/roofline.h"
#include "server/targets/session.h"

namespace clscope {

/// Measures them, in a second or two, and keeps them in the user's cache.
DevicePeaks measurePeaks(Session& session);

/// Measures them only if the cache lacks them.
DevicePeaks peaksOf(Session& session);

/// `totals` counts a multiply-add as two operations, and a vector by its lanes.
Roofline placeOnRoofline(const DevicePeaks& peaks, const Work& totals, uint64_t medianNs);

inline Roofline placeOnRoofline(Session& session, const Work& totals, uint64_t medianNs) {
  return placeOnRoofline(peaksOf(session), totals, medianNs);
}

} // namespace clscope
