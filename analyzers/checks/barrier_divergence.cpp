#include "analyzers/checks/property.h"

#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/PostDominators.h>

namespace clscope::analysis {
namespace {

/// Of the branches that decide whether the event is reached, the one at which the example's two
/// work-items part.
const llvm::Instruction* culpritOf(const Event& event, const Kernel& kernel,
                                   const Behaviour& behaviour, Solver& solver,
                                   Substitution& other) {
  llvm::PostDominatorTree postDominators(kernel.function);
  llvm::ReverseIDFCalculator frontier(postDominators);
  llvm::SmallPtrSet<llvm::BasicBlock*, 1> start{
      const_cast<llvm::BasicBlock*>(event.instruction->getParent())};
  frontier.setDefiningBlocks(start);
  llvm::SmallVector<llvm::BasicBlock*> deciding;
  frontier.calculate(deciding);

  const llvm::Instruction* culprit = nullptr;
  for (const Branch& branch : behaviour.branches) {
    if (!llvm::is_contained(deciding, branch.instruction->getParent()))
      continue;
    bool parts = solver.valueOf(branch.guard && other(branch.guard) &&
                                !equal(branch.condition, other(branch.condition)));
    if (parts || !culprit)
      culprit = branch.instruction;
    if (parts)
      break;
  }
  const auto* condition =
      culprit ? llvm::dyn_cast<llvm::Instruction>(culprit->getOperand(0)) : nullptr;
  return condition && llvm::isa<llvm::CmpInst>(condition) && condition->getDebugLoc() ? condition
                                                                                      : culprit;
}

} // namespace

Outcome checkBarrierDivergence(const Kernel& kernel, const Behaviour& behaviour) {
  Outcome outcome{.unknown = behaviour.unexplored,
                  .proof = behaviour.collectives.empty()
                               ? "it has no barriers"
                               : "a whole group reaches each barrier, or none of it does"};
  SecondItem second(behaviour, SecondItem::sameGroup);
  Solver solver;
  Certainty certain(onOpaque);
  llvm::DenseSet<const llvm::Instruction*> blamed;
  for (const Collective& event : behaviour.collectives) {
    if (blamed.contains(event.instruction))
      continue;
    auto refutes = [&](Term fault) {
      return findWitness(solver, fault, [&] { return certain(fault); }, event, outcome);
    };
    auto items = [&] {
      return std::pair(nameItem(behaviour, solver), nameItem(behaviour, solver, second.other));
    };
    Term split = second.distinct && event.guard && !second.other(event.guard);
    if (event.guard.has(onItem) && refutes(split)) {
      blamed.insert(event.instruction);
      const llvm::Instruction* culprit = culpritOf(event, kernel, behaviour, solver, second.other);
      // One condition is one fault, however many barriers are behind it.
      if (culprit && !blamed.insert(culprit).second)
        continue;
      auto [arrives, strays] = items();
      Finding& finding = outcome.findings.emplace_back(findingAt(
          event, split,
          fmt::format(
              "work-item {} reaches this `{}`, but work-item {} of the same group does not{}",
              arrives, event.name, strays, nameArguments(behaviour, solver, split))));
      if (culprit)
        finding.notes.insert(finding.notes.begin(),
                             {locationOf(*culprit), "this condition differs between work-items"});
      continue;
    }
    Term same = allOf(llvm::map_to_vector(event.uniformArguments, [&](Term argument) {
      return equal(argument, second.other(argument));
    }));
    if (Term differs = second.distinct && event.guard && !same; refutes(differs)) {
      blamed.insert(event.instruction);
      auto [one, another] = items();
      outcome.findings.push_back(
          findingAt(event, differs,
                    fmt::format("work-items {} and {} pass different arguments to `{}`, which "
                                "their group must call as one",
                                one, another, event.name)));
    }
  }
  return outcome;
}

} // namespace clscope::analysis
