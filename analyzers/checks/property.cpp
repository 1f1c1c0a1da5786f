#include "analyzers/checks/property.h"

namespace clscope::analysis {

SecondItem::SecondItem(const Behaviour& behaviour, Place place, llvm::ArrayRef<Term> counters) {
  auto twin = [&](Term id) {
    Term copy = id.constant() ? id : variable(id->range, id->traits);
    other.set(id, copy);
    return equal(id, copy);
  };
  for (Term counter : counters)
    twin(counter);
  Term same = allOf(llvm::map_to_vector(behaviour.localId, twin));
  if (place == otherGroup)
    same = allOf(llvm::map_to_vector(behaviour.groupId, twin));
  distinct = !same && other(behaviour.exists);
}

Term precedes(const Event& first, Substitution& viewOfFirst, const Event& second) {
  Term earlier = first.order < second.order;
  auto shared = std::ranges::mismatch(first.counters, second.counters).in1;
  for (Term counter : llvm::reverse(llvm::make_range(first.counters.begin(), shared)))
    earlier = viewOfFirst(counter) < counter || (equal(viewOfFirst(counter), counter) && earlier);
  return earlier;
}

static std::string whyUnknown(Solver::Answer answer, Term fault, const Event& event) {
  const char* cause = answer == Solver::gaveUp ? "is more than the solver can decide in its time"
                      : fault.has(onData)      ? "depends on data that is not known"
                      : fault.has(onOpaque)    ? "depends on values that are not modelled"
                                               : "depends on arguments that were not given";
  return fmt::format("line {} {}", locationOf(*event.instruction).line, cause);
}

/// Trades the solver's example for one with small IDs, which is easier to follow.
static bool preferFirstGroups(Solver& solver, Term fault) {
  Term isEarly = 1;
  for (const Node* id : fault->variables)
    if (id->traits & onGroup)
      isEarly = isEarly && Term(id) <= (id->traits & onItem ? 63 : 1);
  // A check that finds nothing leaves the last example in place.
  if (!solver.valueOf(isEarly))
    solver.check(fault && isEarly);
  return true;
}

bool findWitness(Solver& solver, Term fault, llvm::function_ref<Term()> certain, const Event& event,
                 Outcome& outcome) {
  if (fault.is(0))
    return false;
  // Once a proof is out of reach, only a witness is worth looking for.
  bool mayProve = outcome.unknown.empty();
  Solver::Answer answer = mayProve ? solver.check(fault) : Solver::possible;
  if (answer == Solver::never)
    return false;
  if (answer == Solver::possible) {
    Term certainFault = fault && certain();
    if ((mayProve && certainFault == fault) || solver.check(certainFault) == Solver::possible)
      return preferFirstGroups(solver, certainFault);
  }
  outcome.giveUp(whyUnknown(answer, fault, event));
  return false;
}

Term certainlyMade(const Access& access, const Array& array) {
  constexpr unsigned unknowns = onArgument | onData | onOpaque;
  Certainty ofGuard(unknowns, [&](Term term) {
    if (term->ownTraits & onOpaque)
      return true;
    if (term->op != Op::atMostZero && term->op != Op::isZero)
      return false;
    bool limitsIndex = access.offset->variables.empty() ||
                       llvm::any_of(term->variables, [&](const Node* variable) {
                         return mentions(access.offset, Term(variable));
                       });
    // A test of the global ID is about the size of the problem, and not of a group's own arrays.
    bool isSizeOfProblem = term.has(onGroup) && !term.has(onCounter | onData) &&
                           (array.memory == Memory::local || array.memory == Memory::private_) &&
                           !access.offset.has(onGroup);
    return term.has(onArgument | onData) && limitsIndex && !isSizeOfProblem;
  });
  Certainty ofIndex(unknowns);
  return ofIndex(access.offset) && ofIndex(access.bytes) && ofGuard(access.guard);
}

std::string nameItem(const Behaviour& behaviour, Solver& solver, Substitution view) {
  const Extent& size = behaviour.scenario.global;
  std::vector<int64_t> id;
  for (size_t d = 0; d < (size[2] > 1 ? 3 : size[1] > 1 ? 2 : 1); ++d)
    id.push_back(solver.valueOf(view(behaviour.globalId(d))));
  return id.size() == 1 ? std::to_string(id[0]) : fmt::format("({})", fmt::join(id, ", "));
}

std::string nameArguments(const Behaviour& behaviour, Solver& solver, Term fault) {
  std::vector<std::string> values;
  walk(fault, [&](Term term) {
    for (const auto& [name, variable] : behaviour.symbolicArguments)
      if (variable == term)
        values.push_back(fmt::format("{} = {}", name, solver.valueOf(term)));
    return term.has(onArgument);
  });
  std::ranges::sort(values);
  return values.empty() ? "" : fmt::format(" when {}", fmt::join(values, ", "));
}

Finding findingAt(const Event& event, Term fault, std::string message) {
  bool needsData = fault.has(onData);
  return {locationOf(*event.instruction), "", needsData ? Severity::warning : Severity::error,
          (needsData ? "for some input, " : "") + std::move(message),
          callersOf(*event.instruction)};
}

} // namespace clscope::analysis
