#include "server/trace/clock.h"

#include <algorithm>

namespace clscope::trace {
namespace {

constexpr uint64_t stretchNs = 1 << 26;
/// 100 parts in a million, which is more than crystals drift.
constexpr int64_t driftPerStretch = stretchNs / 10'000;

int64_t lowerBound(const tracer::CommandRecord& command) {
  return int64_t(command.startNs - DeviceClock::queuedNs(command));
}

} // namespace

uint64_t DeviceClock::queuedNs(const tracer::CommandRecord& command) {
  return command.queuedNs == 0 ? command.beganNs : std::min(command.queuedNs, command.beganNs);
}

void DeviceClock::narrow(uint64_t stretch, Bounds bounds) {
  Bounds& known = stretches_.try_emplace(stretches_.end(), stretch)->second;
  known = {std::max(known.lower, bounds.lower), std::min(known.upper, bounds.upper)};
}

void DeviceClock::observe(const tracer::CommandRecord& command) {
  int64_t lower = lowerBound(command);
  narrow(command.startNs / stretchNs, {lower, int64_t(lower + command.durationNs())});
}

void DeviceClock::add(const DeviceClock& other) {
  for (const auto& [stretch, bounds] : other.stretches_)
    narrow(stretch, bounds);
}

// A stretch whose only call was slow, such as the first launch, learns from its neighbours.
void DeviceClock::settle() {
  auto sweep = [](auto entry, const auto& end) {
    for (auto previous = entry; entry != end; previous = entry++) {
      int64_t carried = previous->second.lower -
                        driftPerStretch * std::abs(int64_t(entry->first - previous->first));
      entry->second.lower = std::max(entry->second.lower, std::min(carried, entry->second.upper));
    }
  };
  sweep(stretches_.begin(), stretches_.end());
  sweep(stretches_.rbegin(), stretches_.rend());
}

int64_t DeviceClock::offsetFor(const tracer::CommandRecord& command) const {
  // In a live log, a command may have ended since it was observed.
  auto found = stretches_.find(command.startNs / stretchNs);
  return std::max(lowerBound(command), found == stretches_.end() ? INT64_MIN : found->second.lower);
}

} // namespace clscope::trace
