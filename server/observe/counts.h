#pragma once

#include "protocol/messages/profile.h"
#include "server/observe/observer.h"

namespace clscope {

/// The totals of a counting launch.
class Counts {
public:
  Counts(const Observer& observer, const Bytes& stripes);
  uint64_t operator()(const Count& count) const;

private:
  std::vector<uint64_t> totals_;
};

/// What the sampled warps did at one site, summed over their visits.
struct SiteSample {
  uint64_t visits = 0;
  uint64_t splits = 0;
  uint64_t lanes = 0;
  uint64_t transactions = 0;
  uint64_t idealTransactions = 0;
  /// Of each lane, with the clock's own cost taken out.
  std::vector<uint32_t> ticks;
};

/// By site. Lines up the logs of each warp's lanes.
std::vector<SiteSample> sampleWarps(const Observer& tracer, const Bytes& events, uint32_t warpSize);

void addSourceText(const SourceInput& input, std::vector<LineProfile>& lines);

/// Fills in lines, totals, loops, branches and accesses.
void describeCode(const Observer& observer, const Counts& counts,
                  const std::vector<SiteSample>& samples, ProfileResult& result);

} // namespace clscope
