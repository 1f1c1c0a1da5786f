// A queue starves if every write to it comes after a blocking read of a queue that starves. Those
// waits can only end in a cycle.

#include "analyzers/checks/design.h"

namespace clscope::analysis {
namespace {

constexpr size_t maxCycles = 8, maxStepsNamed = 4;

/// Takes out the queues to which some write can be made.
void keepStarving(const Design& design, std::set<Queue>& starving) {
  for (size_t before = 0; std::exchange(before, starving.size()) != starving.size();)
    for (const Transfer& transfer : design.transfers) {
      if (!transfer.write || llvm::any_of(transfer.awaited, [&](const auto& read) {
            return starving.contains(read.first);
          }))
        continue;
      if (transfer.queue.element == Queue::anyElement)
        starving.erase(starving.lower_bound(transfer.queue),
                       starving.upper_bound({transfer.queue.channel, INT64_MAX}));
      starving.erase(transfer.queue);
    }
}

struct Wait {
  const Transfer* write;
  Queue awaited;
  Location read;
};

std::vector<Wait> cycleAmong(const std::set<Queue>& starving, const Design& design) {
  std::vector<Wait> path;
  std::map<Queue, size_t> places;
  Queue queue = *starving.begin();
  while (places.try_emplace(queue, path.size()).second) {
    const Transfer& write = *llvm::find_if(design.transfers, [&](const Transfer& transfer) {
      return transfer.write && transfer.queue == queue;
    });
    auto read =
        llvm::find_if(write.awaited, [&](auto& one) { return starving.contains(one.first); });
    path.push_back({&write, queue = read->first, read->second});
  }
  path.erase(path.begin(), path.begin() + ptrdiff_t(places[queue]));
  std::ranges::rotate(
      path, std::ranges::min_element(path, {}, [](const Wait& wait) { return wait.read.line; }));
  return path;
}

Finding findingOf(const std::vector<Wait>& cycle, const Design& design) {
  Finding finding{cycle[0].read, "channel-deadlock", Severity::error};
  std::vector<std::string> steps;
  for (const Wait& wait : llvm::ArrayRef(cycle).take_front(maxStepsNamed)) {
    steps.push_back(fmt::format("{} waits for {} before it writes {}", wait.write->maker,
                                design.nameOf(wait.awaited), design.nameOf(wait.write->queue)));
    finding.notes.push_back(
        steps.size() > 1
            ? Note{wait.read, wait.write->maker + " waits here"}
            : Note{*wait.write, design.nameOf(wait.write->queue) + " is written only here, later"});
  }
  if (cycle.size() > maxStepsNamed)
    steps.push_back(fmt::format("and so on, round {} channels", cycle.size()));
  finding.message = fmt::format("this read must deadlock: {}", fmt::join(steps, "; "));
  return finding;
}

} // namespace

void checkChannelDeadlocks(const Design& design, std::vector<Finding>& findings) {
  if (!design.isComplete)
    return;
  std::set<Queue> starving;
  for (const Transfer& transfer : design.transfers)
    if (transfer.write && transfer.queue.element != Queue::anyElement &&
        !design.channels[transfer.queue.channel].io)
      starving.insert(transfer.queue);
  for (size_t cycles = 0; keepStarving(design, starving), !starving.empty() && cycles < maxCycles;
       ++cycles) {
    std::vector<Wait> cycle = cycleAmong(starving, design);
    findings.push_back(findingOf(cycle, design));
    for (const Wait& wait : cycle)
      starving.erase(wait.awaited);
  }
}

} // namespace clscope::analysis
