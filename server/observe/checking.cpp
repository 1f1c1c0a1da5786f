#include "server/observe/checking.h"

#include <fmt/format.h>

namespace clscope {
namespace {

struct ShadowPlan {
  std::map<std::string, Hidden> hidden;
  uint64_t cells = 0;
  uint64_t windowCells = 0;
};

ShadowPlan planShadow(const Plan& plan, const Observer& observer, uint64_t limit) {
  ShadowPlan shadow;
  uint64_t allowance = 0, used = 0;
  for (size_t number = 1; number < observer.allocations.size(); ++number) {
    const Allocation& allocation = observer.allocations[number];
    uint64_t bytes =
        allocation.parameter ? plan.arguments[*allocation.parameter].size : allocation.bytes;
    shadow.hidden[fmt::format("size{}", number)] = {Hidden::size, bytes};
    if (allocation.granule == 0)
      continue;
    bool isLocal = allocation.space == Space::local;
    uint64_t cells = (bytes + allocation.granule - 1) / allocation.granule * allocation.cells *
                     (isLocal ? observer.request.groupCount() : 1);
    shadow.hidden[fmt::format("cell{}", number)] = {Hidden::size, shadow.cells};
    // A granule has up to four cells, which must fall in one window.
    shadow.cells += (cells + 3) / 4 * 4;
    allowance += isLocal ? 256 << 20 : 4 * bytes + 16;
  }
  for (const Argument& argument : plan.arguments)
    used += argument.size;
  const Device& device = plan.session.device();
  uint64_t spare = device.globalMemoryBytes - std::min(used, device.globalMemoryBytes);
  uint64_t bytes = std::min({limit, allowance, spare / 4 * 3, device.maxBufferBytes - 32});
  shadow.windowCells = std::min(shadow.cells, std::max<uint64_t>(bytes / 16, 1) * 4);
  return shadow;
}

void collect(const Observer& observer, const Bytes& buffer, std::vector<FoundFault>& faults) {
  auto records = Bytes{buffer.span.subspan(observer.scratchBytes)}.as<FaultRecord>();
  for (uint32_t i = 0; i < records.size(); ++i)
    if (records[i].count != 0)
      faults.push_back({records[i], i / faultsPerSite, Fault(i % faultsPerSite)});
}

} // namespace

Checked check(Plan& plan, std::vector<Probe> probes, bool readOutputs, uint64_t shadowLimit) {
  Checked checked{buildObserver(plan, instrumentRequest(plan, std::move(probes)))};
  const Observer& observer = *checked.observer;
  auto [hidden, cells, windowCells] = planShadow(plan, observer, shadowLimit);
  constexpr uint64_t maxPasses = 1000;
  if (cells > maxPasses * windowCells)
    fail(Blame::input, "check the kernel",
         fmt::format("checking this launch would take over {} passes", maxPasses),
         "Use a smaller launch, or allow more shadow memory.");
  checked.shadowBytes = 4 * windowCells;
  hidden["faults"] = {Hidden::records, observer.scratchBytes + observer.sites.size() *
                                                                   faultsPerSite *
                                                                   sizeof(FaultRecord)};
  hidden["shadow"] = {Hidden::scratch, checked.shadowBytes};
  hidden["windowSize"] = {Hidden::size, windowCells};
  do {
    bool first = checked.passes == 0;
    hidden["windowStart"] = {Hidden::size, checked.passes++ * windowCells};
    Observed observed = launchObserver(plan, observer, hidden,
                                       readOutputs && first ? Fetch::outputs : Fetch::nothing);
    auto start = Clock::now();
    collect(observer, observed.records["faults"], checked.faults);
    checked.deviceNs += observed.executedNs[0];
    // Any launch must fill the user's buffers once. Filling them again is a cost of checking.
    checked.checkedNs += observed.executedNs[0] + (first ? observed.setUpNs : observed.uploadNs) +
                         observed.downloadNs +
                         std::chrono::nanoseconds(Clock::now() - start).count();
    if (first)
      checked.launched = std::move(observed);
  } while (checked.passes * windowCells < cells);
  return checked;
}

} // namespace clscope
