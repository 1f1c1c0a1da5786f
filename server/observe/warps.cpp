#include "server/observe/counts.h"

#include <boost/container_hash/hash.hpp>

#include <unordered_map>

namespace clscope {
namespace {

constexpr uint32_t segmentBytes = 32, banks = 32, bankBytes = 4;

/// The lanes that came to one site in the same iteration of every loop around it.
struct Visit {
  uint32_t site;
  std::vector<uint32_t> values;
};

/// The distinct blocks that accesses of `size` bytes touch, in order.
std::vector<uint64_t> blocksOf(const std::vector<uint32_t>& addresses, uint64_t size,
                               uint32_t blockBytes) {
  std::vector<uint64_t> blocks;
  for (uint64_t address : addresses)
    for (uint64_t block = address / blockBytes; block <= (address + size - 1) / blockBytes; ++block)
      blocks.push_back(block);
  std::ranges::sort(blocks);
  blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
  return blocks;
}

void tally(const Site& site, const Visit& visit, SiteSample& sample) {
  ++sample.visits;
  sample.lanes += visit.values.size();
  if (site.kind != SiteKind::access) {
    sample.splits += std::ranges::min(visit.values) != std::ranges::max(visit.values);
    return;
  }
  if (site.space != Space::local) {
    uint64_t bytes = blocksOf(visit.values, 1, 1).size() * site.bytes;
    uint64_t segments = blocksOf(visit.values, site.bytes, segmentBytes).size();
    sample.transactions += segments;
    sample.idealTransactions += std::min(segments, (bytes + segmentBytes - 1) / segmentBytes);
    return;
  }
  auto words = blocksOf(visit.values, site.bytes, bankBytes);
  std::array<uint32_t, banks> load{};
  for (uint64_t word : words)
    ++load[word % banks];
  sample.transactions += std::ranges::max(load);
  sample.idealTransactions += (words.size() + banks - 1) / banks;
}

class Warp {
public:
  Warp(const std::vector<Site>& sites, std::vector<SiteSample>& samples)
      : sites_(sites), samples_(samples) {}

  void addLane(std::span<const TraceEvent> strip) {
    size_t logged = std::min<size_t>(strip[0].site, strip.size());
    // Lanes fill their logs at different points. Only the first half is then sure to be complete.
    size_t trusted = logged == strip.size() ? logged / 2 : logged;
    std::unordered_map<uint32_t, Loop> loops;
    std::unordered_map<size_t, uint32_t> repeats;
    for (size_t i = 1; i < logged; ++i) {
      const TraceEvent& event = strip[i];
      const Site& site = sites_.at(event.site);
      size_t key = site.loop ? loops[*site.loop].iteration : 0;
      if (site.kind == SiteKind::loop) {
        Loop& loop = loops[event.site];
        size_t previous = loop.running && loop.outer == key ? loop.iteration : key;
        loop = {key, boost::hash_value(std::pair(previous, event.site)), event.value != 0};
        key = loop.iteration;
      }
      boost::hash_combine(key, event.site);
      boost::hash_combine(key, repeats[key]++);
      if (i >= trusted && !visits_.contains(key))
        continue;
      visits_.try_emplace(key, event.site).first->second.values.push_back(event.value);
      samples_[event.site].ticks.push_back(event.ticks - std::min(event.ticks, strip[0].ticks));
    }
  }

  void finish() {
    for (const auto& [key, visit] : visits_)
      tally(sites_[visit.site], visit, samples_[visit.site]);
  }

private:
  /// Hashes that name the current iteration of a loop, and of the loop around it.
  struct Loop {
    size_t outer = 0, iteration = 0;
    bool running = false;
  };
  const std::vector<Site>& sites_;
  std::vector<SiteSample>& samples_;
  std::unordered_map<size_t, Visit> visits_;
};

} // namespace

std::vector<SiteSample> sampleWarps(const Observer& tracer, const Bytes& events,
                                    uint32_t warpSize) {
  const GroupSample& sample = tracer.request.traces;
  std::vector<SiteSample> samples(tracer.sites.size());
  for (uint64_t group = 0; group < sample.groups; ++group) {
    for (uint64_t first = 0; first < sample.perGroup; first += warpSize) {
      Warp warp(tracer.sites, samples);
      for (uint64_t lane = first; lane < std::min(first + warpSize, sample.perGroup); ++lane)
        warp.addLane(events.as<TraceEvent>().subspan((group * sample.perGroup + lane) * sample.size,
                                                     sample.size));
      warp.finish();
    }
  }
  return samples;
}

} // namespace clscope
