#include "server/trace/timeline.h"

#include "protocol/opencl_errors.h"
#include "server/trace/describe.h"

#include <cstring>

namespace clscope::trace {

using namespace tracer;

TimelineBuilder::TimelineBuilder(const Log& log, uint64_t fromNs, uint64_t toNs, size_t budget)
    : log_(log), fromNs_(fromNs), toNs_(toNs), budget_(std::max(budget, 20 * log.lanes.size())),
      rows_(log.lanes.size()) {}

void TimelineBuilder::add(const Entry& entry) {
  if (entry.record.kind == Kind::note)
    return;
  Item call{
      entry.startNs, entry.endNs, activityOf(entry), !entry.record.returned(), {{entry.record}}};
  add(rows_[entry.lane], call);
  if (!entry.command || !entry.command->lane)
    return;

  const Execution& command = *entry.command;
  Row& row = rows_[*command.lane];
  // All that is known of the others is that they did not start before their turn.
  uint64_t startNs =
      command.timed() ? command.startNs : std::clamp(row.lastEndNs, command.startNs, command.endNs);
  uint64_t endNs = command.timed() || command.unfinished() ? command.endNs : startNs;
  if (command.timed())
    row.lastEndNs = std::max(row.lastEndNs, endNs);
  Item item{startNs, endNs, activityOf(command), command.unfinished(), {}, entry.startNs};
  std::memcpy(static_cast<void*>(&item.record), &command.record,
              command.launch() ? LaunchRecord::sizeFor(command.record.dimensions)
                               : sizeof(CommandRecord));
  add(row, item);
}

void TimelineBuilder::add(Row& row, const Item& item) {
  if (item.endNs < fromNs_ || item.startNs > toNs_)
    return;
  // The commands that wait behind a hung one would all be long.
  if (item.running && ++row.running > 8 && row.items.back().running) {
    ++row.items.back().count;
    return;
  }
  if (!row.items.empty() && absorb(row.items.back(), item))
    return;
  row.items.push_back(item);
  if (++size_ > budget_)
    coarsen();
}

bool TimelineBuilder::absorb(Item& run, const Item& item) const {
  if (level_ == 0 || run.running != item.running || (run.startNs ^ item.startNs) >> level_ ||
      (run.longestNs | item.longestNs) >> level_)
    return false;
  Item merged = item.longestNs > run.longestNs ? item : run;
  merged.startNs = std::min(run.startNs, item.startNs);
  merged.endNs = std::max(run.endNs, item.endNs);
  merged.count = run.count + item.count;
  merged.busyNs = run.busyNs + item.busyNs;
  run = merged;
  return true;
}

void TimelineBuilder::coarsen() {
  while (size_ > budget_ * 9 / 10 && level_ < 63) {
    ++level_;
    size_ = 0;
    for (Row& row : rows_) {
      if (!std::ranges::is_sorted(row.items, {}, &Item::startNs))
        std::ranges::sort(row.items, {}, &Item::startNs);
      size_t kept = 0;
      for (const Item& item : row.items)
        if (kept == 0 || !absorb(row.items[kept - 1], item))
          row.items[kept++] = item;
      row.items.erase(row.items.begin() + kept, row.items.end());
      size_ += kept;
    }
  }
}

Span TimelineBuilder::spanOf(const Item& item, LaneKind kind, std::vector<SpanName>& names) {
  bool isCommand = kind == LaneKind::queue;
  std::string_view name =
      isCommand ? nameOfCommand(log_, item.record) : functionName(item.record.function);
  auto [entry, isNew] = names_.try_emplace({name, item.activity}, names.size());
  if (isNew)
    names.push_back({std::string(name), item.activity});

  Span span{item.startNs, item.endNs - item.startNs, entry->second};
  if (item.running)
    span.running = true;
  if (item.count > 1) {
    span.count = item.count;
    span.busyNs = item.busyNs;
  } else if (isCommand) {
    span.enqueuedNs = item.enqueuedNs;
    span.detail = detailOf(item.record);
    if (item.record.kind == Kind::launch)
      span.launchIndex = item.record.index;
  } else if (item.record.error != 0) {
    span.detail = openClErrorName(item.record.error);
  }
  return span;
}

Timeline TimelineBuilder::finish() {
  Timeline timeline{fromNs_, toNs_, level_ ? uint64_t(1) << level_ : 0, {}, log_.lanes};
  for (size_t i = 0; i < rows_.size(); ++i) {
    Lane& lane = timeline.lanes[i];
    std::ranges::sort(rows_[i].items, {}, &Item::startNs);
    for (const Item& item : rows_[i].items)
      lane.spans.push_back(spanOf(item, lane.kind, timeline.names));
  }
  return timeline;
}

} // namespace clscope::trace
