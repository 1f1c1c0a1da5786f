#include "server/observe/snapshots.h"

#include <fmt/format.h>

#include <cstring>

namespace clscope {
namespace {

std::string withIndices(std::string name, const std::vector<uint64_t>& shape, uint64_t element) {
  size_t end = name.size();
  for (size_t i = shape.size(); i-- > 0; element /= shape[i])
    name.insert(end, fmt::format("[{}]", i == 0 ? element : element % shape[i]));
  return name;
}

ChannelUse useOf(const Tap& tap, const std::string& replica, uint64_t element) {
  return {tap,       replica,      withIndices(tap.channel, tap.shape, element),
          tap.write, tap.blocking, tap.io};
}

KernelState stateOf(const WatchedKernel& kernel, const std::vector<Step>& steps,
                    const std::vector<StepState>& states) {
  std::set<StepState> seen;
  for (size_t i = 0; i < steps.size(); ++i)
    if (steps[i].kernel == kernel.name)
      seen.insert(states.at(i));
  if (kernel.autorun || seen.contains(StepState::started))
    return KernelState::running;
  return seen.contains(StepState::queued) ? KernelState::queued
         : seen.empty()                   ? KernelState::unlaunched
                                          : KernelState::finished;
}

std::vector<LineCount> linesOf(const WatchedKernel& kernel, std::span<const uint64_t> words) {
  std::map<std::pair<std::string, uint32_t>, uint64_t> busiest;
  for (const WatchedLine& line : kernel.lines) {
    uint64_t& count = busiest[{line.file, line.line}];
    count = std::max(count, words[line.word]);
  }
  std::vector<LineCount> lines;
  lines.reserve(busiest.size());
  for (const auto& [place, count] : busiest)
    lines.push_back({place.first, place.second, count});
  return lines;
}

void readTap(const Tap& tap, std::span<const uint64_t> words, ReplicaProfile& replica,
             std::vector<EndProfile>& ends) {
  if (replica.state == KernelState::running && words[0] >> 32 == tap.number) {
    replica.state = KernelState::waiting;
    replica.waitsOn = useOf(tap, replica.name, uint32_t(words[0]));
  }
  for (uint32_t i = 0; i < tap.records; ++i) {
    TapRecord record{};
    std::memcpy(&record, &words[tap.word + i * sizeof record / sizeof words[0]], sizeof record);
    if (!tap.element && record.element == 0)
      continue;
    EndProfile& end =
        ends.emplace_back(useOf(tap, replica.name, tap.element.value_or(record.element - 1)),
                          record.items, record.stalls, tap.depth);
    if (tap.gauged && !tap.write && record.items > 0) {
      end.averageDepth = double(record.depthSum) / double(record.items);
      end.greatestDepth = record.greatestDepth;
    }
  }
}

/// Depths are seen by the reads. This gives each channel's to all its ends.
void shareDepths(Snapshot& snapshot) {
  struct Channel {
    uint64_t written = 0, read = 0, gauged = 0;
    double depthSum = 0;
    std::optional<uint64_t> greatest;
  };
  std::map<std::string, Channel> channels;
  for (const EndProfile& end : snapshot.ends) {
    Channel& channel = channels[end.channel];
    (end.write ? channel.written : channel.read) += end.items;
    channel.gauged += end.averageDepth ? end.items : 0;
    channel.depthSum += end.averageDepth.value_or(0) * double(end.items);
    channel.greatest = std::max(channel.greatest, end.greatestDepth);
  }
  // The counts of kernels that are running come from different moments.
  bool atRest =
      !std::ranges::contains(snapshot.kernels, KernelState::running, &ReplicaProfile::state);
  for (EndProfile& end : snapshot.ends) {
    const Channel& channel = channels[end.channel];
    end.greatestDepth = channel.greatest;
    if (channel.gauged > 0)
      end.averageDepth = channel.depthSum / double(channel.gauged);
    if (atRest && !end.io && channel.written > channel.read)
      end.greatestDepth = std::max(channel.greatest.value_or(0), channel.written - channel.read);
  }
}

std::string activityOf(const ReplicaProfile& kernel) {
  static constexpr const char* states[] = {"was not launched", "is queued behind another kernel",
                                           "is running", "", "has finished"};
  const auto& use = kernel.waitsOn;
  if (!use)
    return states[int(kernel.state)];
  return fmt::format("{} to {} {}, which is {}, at line {}",
                     use->blocking ? "waits" : "keeps trying", use->write ? "write" : "read",
                     use->channel, use->write ? "full" : "empty", use->line);
}

bool isUnfinished(const ReplicaProfile& kernel) {
  return !kernel.autorun &&
         (kernel.state == KernelState::running || kernel.state == KernelState::waiting);
}

std::vector<Note> chainFrom(const ReplicaProfile& first, const Snapshot& snapshot) {
  std::vector<Note> notes;
  std::set<std::string> seen{first.name};
  for (const ReplicaProfile* kernel = &first; kernel->waitsOn;) {
    const ChannelUse& use = *kernel->waitsOn;
    auto other = std::ranges::find_if(snapshot.ends, [&](const EndProfile& end) {
      return end.channel == use.channel && end.write != use.write;
    });
    if (other == snapshot.ends.end()) {
      notes.push_back({use, use.io ? use.channel + " leads outside the design"
                                   : fmt::format("no kernel has tried to {} {}",
                                                 use.write ? "read" : "write", use.channel)});
      break;
    }
    kernel = &*std::ranges::find(snapshot.kernels, other->kernel, &ReplicaProfile::name);
    bool closesCycle = !seen.insert(kernel->name).second;
    notes.push_back(
        {kernel->waitsOn && !closesCycle ? Location(*kernel->waitsOn) : Location(*other),
         fmt::format("{} has {} {} items {} {}, and {}", kernel->name,
                     other->write ? "written" : "read", other->items, other->write ? "to" : "from",
                     use.channel,
                     closesCycle ? "so the waits form a cycle" : activityOf(*kernel))});
    if (closesCycle)
      break;
  }
  return notes;
}

} // namespace

Snapshot readSnapshot(const Watched& watched, const std::vector<Step>& steps,
                      const WatchReport& report) {
  std::vector<uint64_t> records(watched.words);
  report.records->copy(reinterpret_cast<char*>(records.data()), records.size() * sizeof records[0]);
  Snapshot snapshot;
  for (const WatchedKernel& kernel : watched.kernels) {
    for (uint64_t i = 0; i < productOf(kernel.shape); ++i) {
      auto words = std::span(records).subspan(kernel.offset + i * kernel.words, kernel.words);
      ReplicaProfile& replica = snapshot.kernels.emplace_back(
          kernel, withIndices(kernel.name, kernel.shape, i), kernel.autorun,
          stateOf(kernel, steps, report.steps), std::nullopt, linesOf(kernel, words));
      for (const Tap& tap : kernel.taps)
        readTap(tap, words, replica, snapshot.ends);
    }
  }
  shareDepths(snapshot);
  return snapshot;
}

std::string summaryOf(const Snapshot& snapshot) {
  uint64_t items = 0;
  for (const EndProfile& end : snapshot.ends)
    items += end.write ? 0 : end.items;
  std::vector<std::string> parts;
  if (!snapshot.ends.empty())
    parts.push_back(fmt::format("{} items have been read from channels", items));
  for (const ReplicaProfile& kernel : snapshot.kernels)
    if (isUnfinished(kernel))
      parts.push_back(kernel.name + " " + activityOf(kernel));
  if (std::ranges::none_of(snapshot.kernels, isUnfinished))
    parts.emplace_back("no launched kernel is still running");
  return fmt::to_string(fmt::join(parts, "; "));
}

std::vector<Finding> findingsOfWaits(const Snapshot& snapshot, bool deadlocked) {
  std::vector<Finding> findings;
  for (const ReplicaProfile& kernel : snapshot.kernels)
    if (isUnfinished(kernel))
      findings.push_back({kernel.waitsOn ? Location(*kernel.waitsOn) : Location(kernel),
                          deadlocked ? "deadlock" : "timeout", Severity::error,
                          kernel.name + " " + activityOf(kernel), chainFrom(kernel, snapshot)});
  return findings;
}

// A snapshot sees each kernel at another moment. Only if all fail again, twice over, with no item
// moved meanwhile, did each fail after the last thing that any other did.
bool DeadlockTest::isProvedBy(const Snapshot& snapshot) {
  std::vector<ChannelUse> waits;
  bool allBlocked = true;
  for (const ReplicaProfile& kernel : snapshot.kernels) {
    if (kernel.waitsOn)
      waits.push_back(*kernel.waitsOn);
    allBlocked &= kernel.waitsOn ? kernel.waitsOn->blocking && !kernel.waitsOn->io
                                 : kernel.state != KernelState::running;
  }
  bool unchanged =
      allBlocked && waits == waits_ &&
      std::ranges::equal(snapshot.ends, ends_, {}, &EndProfile::items, &EndProfile::items);
  if (!unchanged) {
    confirmations_ = 0;
    waits_ = std::move(waits);
  } else {
    for (size_t i = 0; i < ends_.size(); ++i)
      if (std::ranges::contains(waits, ChannelUse(ends_[i])) &&
          snapshot.ends[i].stalls == ends_[i].stalls)
        return false;
    ++confirmations_;
  }
  ends_ = snapshot.ends;
  return confirmations_ >= 2 && std::ranges::any_of(snapshot.kernels, isUnfinished);
}

} // namespace clscope
