#include "analyzers/cost/cost.h"
#include "analyzers/symbolic/images.h"

#include <llvm/ADT/MapVector.h>

namespace clscope::analysis {
namespace {

constexpr size_t maxAccesses = 600;

/// Each lane of the first wave, in the first iteration of every loop.
std::vector<Substitution> firstWave(const Behaviour& behaviour, uint32_t waveSize) {
  const Extent& size = behaviour.scenario.local;
  std::vector<Substitution> lanes(std::min<uint64_t>(waveSize, size[0] * size[1] * size[2]));
  llvm::SmallPtrSet<const Node*, 8> counters;
  for (const Access& access : behaviour.accesses)
    for (Term counter : access.counters)
      counters.insert(counter.node());
  for (auto [index, lane] : llvm::enumerate(lanes)) {
    for (uint64_t d = 0, rest = index; d < 3; rest /= size[d++]) {
      lane.set(behaviour.localId[d], rest % size[d]);
      lane.set(behaviour.groupId[d], 0);
    }
    for (const Node* counter : counters)
      lane.set(Term(counter), 0);
  }
  return lanes;
}

/// The offsets of the active lanes, from the lowest of them. Empty if they are not known.
std::vector<int64_t> offsetsOf(const Access& access, llvm::MutableArrayRef<Substitution> wave,
                               bool isLocal) {
  std::vector<int64_t> offsets;
  std::optional<Term> first;
  for (Substitution& lane : wave) {
    if (isLocal && lane(access.guard).is(0))
      continue;
    Term offset = lane(access.offset);
    first = first.value_or(offset);
    auto distance = (offset - *first).constant();
    if (!distance || std::abs(*distance) > 1L << 48)
      return {};
    offsets.push_back(*distance);
  }
  int64_t lowest = offsets.empty() ? 0 : std::ranges::min(offsets);
  for (int64_t& offset : offsets)
    offset -= lowest;
  return offsets;
}

std::vector<int64_t> blocksTouched(const std::vector<int64_t>& offsets, int64_t bytes,
                                   int64_t blockBytes) {
  std::vector<int64_t> blocks;
  for (int64_t offset : offsets)
    for (int64_t block = offset / blockBytes; block * blockBytes < offset + bytes; ++block)
      blocks.push_back(block);
  std::ranges::sort(blocks);
  blocks.erase(llvm::unique(blocks), blocks.end());
  return blocks;
}

std::optional<int64_t> strideOf(const std::vector<int64_t>& row) {
  for (size_t i = 2; i < row.size(); ++i)
    if (row[i] - row[i - 1] != row[1] - row[0])
      return std::nullopt;
  return row.size() > 1 ? std::optional(row[1] - row[0]) : std::nullopt;
}

void measure(AccessPattern& pattern, const Access& access, llvm::MutableArrayRef<Substitution> wave,
             uint64_t rowLength, const DeviceProfile& profile) {
  pattern.strideBytes =
      strideOf(offsetsOf(access, rowLength > 1 ? wave.take_front(rowLength) : wave, pattern.local));
  std::vector<int64_t> offsets = offsetsOf(access, wave, pattern.local);
  if (offsets.empty())
    return;
  std::vector<int64_t> words = blocksTouched(offsets, pattern.bytes, 4);
  if (!pattern.local) {
    pattern.transactions = blocksTouched(offsets, pattern.bytes, profile.cacheLineBytes).size();
    pattern.idealTransactions = llvm::divideCeil(words.size() * 4, profile.cacheLineBytes);
  } else if (profile.localBanks) {
    std::vector<uint32_t> perBank(*profile.localBanks);
    for (int64_t word : words)
      ++perBank[word % perBank.size()];
    pattern.transactions = std::ranges::max(perBank);
    pattern.idealTransactions = llvm::divideCeil(words.size(), perBank.size());
  }
}

} // namespace

std::vector<WaveAccess> accessesOfWave(const Behaviour& behaviour, const DeviceProfile& profile) {
  std::vector<Substitution> wave = firstWave(behaviour, profile.waveSize);
  llvm::MapVector<std::pair<const llvm::Instruction*, size_t>, WaveAccess> sites;
  size_t measured = 0;
  for (const Access& access : behaviour.accesses) {
    const Array& array = behaviour.arrays[access.array];
    if (array.memory == Memory::private_ || array.memory == imageSide || access.collective ||
        access.bytes.constant().value_or(1025) > 1024)
      continue;
    AccessPattern pattern{locationOf(*access.instruction), array.name,
                          array.memory == Memory::local, access.writes,
                          uint64_t(access.bytes->value)};
    if (++measured <= maxAccesses && access.offset->depth < 32)
      measure(pattern, access, wave, behaviour.scenario.local[0], profile);
    auto [site, isNew] = sites.insert({{access.instruction, access.array}, {&access, pattern}});
    if (!isNew && pattern.transactions > site->second.pattern.transactions)
      site->second = {&access, pattern};
  }
  auto found = llvm::make_second_range(sites);
  return {found.begin(), found.end()};
}

} // namespace clscope::analysis
