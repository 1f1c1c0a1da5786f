#include "analyzers/editor/facts.h"

namespace clscope::editor {
namespace {

void move(Range& range, int64_t shift) {
  range.begin += shift;
  range.end += shift;
}

template <class T>
void append(std::vector<T>& to, const std::vector<T>& from, int64_t shift, Range within) {
  auto item = std::ranges::lower_bound(from, within.begin, {}, &Range::begin);
  for (; item != from.end() && item->begin <= within.end; ++item) {
    move(to.emplace_back(*item), shift);
    if constexpr (std::same_as<T, OutlineEntry>)
      move(to.back().selection, shift);
  }
}

template <class T> void sortBy(std::vector<T>& items, auto key) {
  std::ranges::sort(items, {}, key);
  items.erase(std::ranges::unique(items, {}, key).begin(), items.end());
}

} // namespace

void Facts::add(const Facts& other, int64_t shift, Range within) {
  append(occurrences, other.occurrences, shift, within);
  append(hints, other.hints, shift, within);
  append(links, other.links, shift, within);
  append(inactive, other.inactive, shift, within);
  append(mentions, other.mentions, shift, within);
  append(outline, other.outline, shift, within);
}

void Facts::sort() {
  auto rangeOf = [](const Range& range) { return range; };
  sortBy(occurrences, [](const Occurrence& occurrence) {
    return std::tuple(occurrence.begin, occurrence.end, occurrence.symbol->id, !occurrence.defines,
                      occurrence.declares, occurrence.writes);
  });
  sortBy(hints, rangeOf);
  sortBy(links, rangeOf);
  sortBy(inactive, rangeOf);
  sortBy(mentions, rangeOf);
  sortBy(outline, [](const OutlineEntry& entry) { return std::tie(entry.begin, entry.name); });
}

Problem shifted(Problem problem, int64_t shift) {
  auto moveOwn = [&](std::vector<Label>& labels) {
    for (Label& label : labels)
      if (label.file.empty())
        move(label, shift);
  };
  move(problem, shift);
  moveOwn(problem.notes);
  for (QuickFix& fix : problem.fixes)
    moveOwn(fix.edits);
  return problem;
}

} // namespace clscope::editor
