#include "analyzers/checks/property.h"
#include "analyzers/symbolic/images.h"

namespace clscope::analysis {

Outcome checkBounds(const Kernel&, const Behaviour& behaviour) {
  Outcome outcome{.unknown = behaviour.unexplored.empty() ? behaviour.untracedAccess
                                                          : behaviour.unexplored,
                  .proof = "every access lies inside its array"};
  for (const Access& access : behaviour.accesses)
    if (const Array& array = behaviour.arrays[access.array]; !array.bytes)
      outcome.giveUp(fmt::format("the size of `{}` was not given", array.name));

  Solver solver;
  std::set<std::pair<size_t, uint32_t>> reported;
  for (const Access& access : behaviour.accesses) {
    const Array& array = behaviour.arrays[access.array];
    if (!array.bytes)
      continue;
    Term fault = (access.offset < 0 || *array.bytes < access.offset + access.bytes) && access.guard;
    if (fault.is(0))
      continue;
    std::pair place(access.array, locationOf(*access.instruction).line);
    if (reported.contains(place) ||
        !findWitness(solver, fault, [&] { return certainlyMade(access, array); }, access, outcome))
      continue;
    reported.insert(place);
    int64_t offset = solver.valueOf(access.offset);
    if (array.memory == imageSide) {
      outcome.findings.push_back(
          findingAt(access, fault,
                    fmt::format("work-item {} writes `{}` at coordinate {} of a side of {} pixels",
                                nameItem(behaviour, solver), array.name, offset, *array.bytes)));
      continue;
    }
    if (offset >= 0)
      offset = std::max<int64_t>(offset, *array.bytes);
    std::string size = array.steps.empty()
                           ? fmt::format("{} bytes", *array.bytes)
                           : fmt::format("{} {}", *array.bytes / array.steps[0],
                                         array.steps.size() > 1 ? "rows" : "elements");
    outcome.findings.push_back(
        findingAt(access, fault,
                  fmt::format("work-item {} {} {}`{}`{}, but `{}` has {}",
                              nameItem(behaviour, solver), access.writes ? "writes" : "reads",
                              array.steps.empty() ? fmt::format("byte {} of ", offset) : "",
                              array.element(offset), nameArguments(behaviour, solver, fault),
                              array.name, size)));
  }
  return outcome;
}

} // namespace clscope::analysis
