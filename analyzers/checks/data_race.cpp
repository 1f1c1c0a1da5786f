#include "analyzers/checks/property.h"

#include "analyzers/frontend/ir_builtins.h"

namespace clscope::analysis {
namespace {

constexpr size_t maxPairs = 40'000;
constexpr size_t maxFindingsPerArray = 3;

bool isCompareAndSwap(const Access& access) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(access.instruction);
  llvm::StringRef name = call ? BuiltinCall(*call).name : "";
  return name.contains("cmpxchg") || name.contains("compare_exchange");
}

/// The whole group stores one value, and then each work-item reads back what it stored itself.
bool readsOwnCopy(const Access& write, const Access& read) {
  return !read.writes && write.order < read.order && write.offset == read.offset &&
         !write.offset.has(onItem) && !write.value.empty() &&
         (write.guard && read.guard) == read.guard &&
         llvm::none_of(write.value, [](Term lane) { return lane.has(onItem | onCounter); });
}

Term overlap(Term first, Term firstBytes, Term second, Term secondBytes) {
  // An equation is far easier than two inequalities.
  if (auto bytes = firstBytes.constant();
      bytes > 0 && firstBytes == secondBytes && remainder(first - second, *bytes).is(0))
    return equal(first, second);
  return first < second + secondBytes && second < first + firstBytes;
}

class RaceFinder {
public:
  explicit RaceFinder(const Behaviour& behaviour)
      : behaviour_(behaviour), neighbour_(behaviour, SecondItem::sameGroup, allCounters()),
        stranger_(behaviour, SecondItem::otherGroup, allCounters()) {}

  void searchArray(size_t array) {
    std::vector<const Access*> accesses;
    for (const Access& access : behaviour_.accesses)
      if (access.array == array)
        accesses.push_back(&access);
    bool isGlobal = behaviour_.arrays[array].memory == Memory::global;
    size_t limit = outcome.findings.size() + maxFindingsPerArray;
    std::vector<const Access*> earlierWrites, earlierAccesses;
    for (const Access* later : accesses) {
      earlierAccesses.push_back(later);
      if (later->writes)
        earlierWrites.push_back(later);
      for (const Access* earlier : llvm::reverse(later->writes ? earlierAccesses : earlierWrites)) {
        if (outcome.findings.size() >= limit && outcome.refuted())
          return;
        if (pairs_ > maxPairs || solver_.exhausted())
          return outcome.giveUp(
              "there are more pairs of accesses than the solver can decide in its time");
        if ((earlier->atomic && later->atomic) || isReported(*later))
          continue;
        if (!search(*earlier, *later, SecondItem::sameGroup) && isGlobal)
          search(*earlier, *later, SecondItem::otherGroup);
      }
    }
  }

  Outcome outcome;

private:
  Terms allCounters() const {
    Terms counters;
    for (const Access& access : behaviour_.accesses)
      for (Term counter : access.counters)
        if (!llvm::is_contained(counters, counter))
          counters.push_back(counter);
    return counters;
  }

  bool isReported(const Access& access) const {
    return !outcome.findings.empty() &&
           llvm::any_of(outcome.findings,
                        [place = locationOf(*access.instruction)](const Finding& finding) {
                          return finding.line == place.line && finding.file == place.file &&
                                 finding.severity != Severity::hint;
                        });
  }

  /// Whether nothing in the group orders `a`, made by the other work-item, against `b`.
  Term unordered(const Access& a, Substitution& other, const Access& b) const {
    Phase fence = behaviour_.arrays[a.array].memory == Memory::local ? localPhase : globalPhase;
    Term noBarrier = equal(other(a.phases[fence]), b.phases[fence]);
    if (!a.collective && !b.collective)
      return noBarrier;
    if (a.collective && b.collective)
      return 0;
    Term noWait = equal(other(a.phases[copyPhase]), b.phases[copyPhase]);
    return a.collective ? choice(precedes(a, other, b), noWait, noBarrier)
                        : choice(precedes(a, other, b), noBarrier, noWait);
  }

  /// True if the two accesses race.
  bool search(const Access& a, const Access& b, SecondItem::Place place) {
    SecondItem& second = place == SecondItem::sameGroup ? neighbour_ : stranger_;
    Substitution& other = second.other;
    Term concurrent = place == SecondItem::sameGroup ? unordered(a, other, b) : 1;
    if (concurrent.is(0) || second.distinct.is(0))
      return false;
    ++pairs_;
    Term collides = overlap(other(a.offset), other(a.bytes), b.offset, b.bytes) && second.distinct;
    if (collides.is(0))
      return false;
    Term circumstances = concurrent && other(a.guard) && b.guard;
    Term race = collides && circumstances;
    const char* excuse =
        a.maybeLocked || b.maybeLocked || isCompareAndSwap(a) || isCompareAndSwap(b)
            ? "atomics or channels may order it"
        : place == SecondItem::otherGroup ? nullptr
        : behaviour_.usesSubGroupBarrier  ? "sub-group barriers may order it"
        : readsOwnCopy(a, b) ? "it reads only a value that every work-item writes alike"
                             : nullptr;
    if (excuse) {
      if (outcome.unknown.empty() && solver_.check(race) != Solver::never)
        outcome.giveUp(
            fmt::format("line {} may race, but {}", locationOf(*b.instruction).line, excuse));
      return false;
    }
    auto certain = [&] { return ofAddress_(collides) && ofGuard_(circumstances); };

    Term agree = 0;
    if (!a.reads && !b.reads && !a.value.empty() && a.value.size() == b.value.size()) {
      agree = equal(other(a.offset), b.offset) && equal(other(a.bytes), b.bytes);
      for (auto [x, y] : llvm::zip(a.value, b.value))
        agree = agree && equal(other(x), y);
    }
    // Whether the values differ is asked apart: they are often far more complex than the indices.
    if (agree.is(0) ? !findWitness(solver_, race, certain, b, outcome)
                    : race.is(0) || solver_.check(race) == Solver::never)
      return false;
    if (!agree.is(0)) {
      bool isHarmless = solver_.check(race && !agree) == Solver::never;
      Outcome unused;
      if (isHarmless && findWitness(solver_, race, certain, b, unused))
        report(a, b, place, race, true);
      if (isHarmless || !findWitness(solver_, race, certain, b, outcome))
        return false;
    }
    report(a, b, place, race, false);
    return true;
  }

  void report(const Access& a, const Access& b, SecondItem::Place place, Term race,
              bool isHarmless) {
    Substitution& other = (place == SecondItem::sameGroup ? neighbour_ : stranger_).other;
    const Array& array = behaviour_.arrays[a.array];
    std::string first = nameItem(behaviour_, solver_, other),
                second = nameItem(behaviour_, solver_);
    std::string element = array.element(solver_.valueOf(maximum(other(a.offset), b.offset)));
    auto verb = [](const Access& access) {
      return access.collective ? "copies"
             : access.atomic   ? "atomically updates"
             : access.writes   ? "writes"
                               : "reads";
    };
    std::string why = place == SecondItem::otherGroup
                          ? "from different groups, which no barrier orders"
                      : a.collective ? "before the copy has been waited for"
                                     : "with no barrier between";
    Finding finding = findingAt(
        b, race,
        fmt::format("work-items {} and {} both touch `{}` {}{}: {} {} it here", first, second,
                    element, why, nameArguments(behaviour_, solver_, race), second, verb(b)));
    finding.notes.insert(
        finding.notes.begin(),
        {locationOf(*a.instruction), fmt::format("work-item {} {} it here", first, verb(a))});
    if (isHarmless) {
      finding.severity = Severity::hint;
      finding.message = fmt::format("work-items {} and {} both write `{}`, with the same value",
                                    first, second, element);
      outcome.proof = "the only accesses that meet are writes of one same value";
    }
    if (place == SecondItem::sameGroup && !a.collective && !b.collective)
      noteWeakBarrier(a, b, finding);
    outcome.findings.push_back(std::move(finding));
  }

  void noteWeakBarrier(const Access& a, const Access& b, Finding& finding) const {
    bool isLocal = behaviour_.arrays[a.array].memory == Memory::local;
    for (const Collective& event : behaviour_.collectives)
      if (event.fences && !(*event.fences)[isLocal ? localPhase : globalPhase] &&
          a.order < event.order && event.order < b.order) {
        finding.notes.push_back(
            {locationOf(*event.instruction),
             fmt::format("this barrier lacks CLK_{}_MEM_FENCE", isLocal ? "LOCAL" : "GLOBAL")});
        return;
      }
  }

  const Behaviour& behaviour_;
  SecondItem neighbour_, stranger_;
  Solver solver_;
  Certainty ofAddress_{onOpaque | onData}, ofGuard_{onOpaque};
  size_t pairs_ = 0;
};

} // namespace

Outcome checkDataRaces(const Kernel&, const Behaviour& behaviour) {
  RaceFinder finder(behaviour);
  finder.outcome = {
      .unknown = behaviour.unexplored.empty() ? behaviour.untracedAccess : behaviour.unexplored,
      .proof = "no two work-items can touch one byte, one of them writing, between barriers"};
  for (Memory memory : {Memory::local, Memory::global})
    for (auto [index, array] : llvm::enumerate(behaviour.arrays))
      if (array.memory == memory)
        finder.searchArray(index);
  return std::move(finder.outcome);
}

} // namespace clscope::analysis
