#pragma once

#include "server/trace/log.h"

namespace clscope::trace {

/// Keeps every span until there are too many, and from then on merges short neighbours, ever more
/// coarsely. So it takes one pass, and memory for `budget` spans.
class TimelineBuilder {
public:
  TimelineBuilder(const Log& log, uint64_t fromNs, uint64_t toNs, size_t budget);

  void add(const Entry& entry);
  Timeline finish();

private:
  struct Item {
    uint64_t startNs, endNs;
    Activity activity;
    bool running;
    /// The longest member. Only as much is filled in as its kind has.
    tracer::LaunchRecord record;
    uint64_t enqueuedNs = 0;
    uint64_t count = 1, busyNs = endNs - startNs, longestNs = busyNs;
  };
  struct Row {
    std::vector<Item> items;
    uint64_t lastEndNs = 0;
    size_t running = 0;
  };

  void add(Row& row, const Item& item);
  bool absorb(Item& run, const Item& item) const;
  void coarsen();
  Span spanOf(const Item& item, LaneKind kind, std::vector<SpanName>& names);

  const Log& log_;
  uint64_t fromNs_, toNs_;
  size_t budget_, size_ = 0;
  /// Spans under 2^level ns are merged. 0 merges none.
  unsigned level_ = 0;
  std::vector<Row> rows_;
  std::map<std::pair<std::string_view, Activity>, uint32_t> names_;
};

} // namespace clscope::trace
