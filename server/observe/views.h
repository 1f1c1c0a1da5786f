#pragma once

#include "server/observe/counts.h"

namespace clscope {

/// Fills in Execution Units, Ticks per Thread and Threads per Time.
void describeThreads(const Observer& observer, const Bytes& records, const Device& device,
                     ProfileResult& result);

LatencyView latencyOf(const Observer& tracer, const std::vector<SiteSample>& samples);

/// From the rest of the result.
Verdict verdictOf(const ProfileResult& result);

} // namespace clscope
