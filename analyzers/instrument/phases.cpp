#include "analyzers/instrument/phases.h"

#include <clang/Analysis/CFG.h>

namespace clscope::instrument {

Phases::Phases(const Kernel& kernel) : kernel_(kernel) { divide(kernel.entry); }

unsigned Phases::fresh() {
  joined_.grow(++count_);
  return count_ - 1;
}

Phases::Ends Phases::divide(const FunctionDecl* function) {
  if (auto known = functions_.find(function); known != functions_.end())
    return known->second;
  auto graph = CFG::buildCFG(function, function->getBody(), &kernel_.ast,
                             CFG::BuildOptions().setAllAlwaysAdd());
  if (!graph)
    refuse("Clang cannot follow the control flow of " + function->getNameAsString());
  unsigned firstBlock = count_;
  for (unsigned i = 0; i < graph->getNumBlockIDs(); ++i)
    fresh();
  for (const CFGBlock* block : *graph) {
    unsigned phase = firstBlock + block->getBlockID();
    for (const CFGElement& element : *block) {
      const Stmt* node = element.getAs<CFGStmt>() ? element.castAs<CFGStmt>().getStmt() : nullptr;
      phases_[node] = phase;
      const auto* call = dyn_cast_or_null<CallExpr>(node);
      if (!call)
        continue;
      constexpr uint64_t localFence = 1;
      if (const FunctionDecl* helper = helperOf(call);
          helper && kernel_.synchronizes(helper->getBody())) {
        Ends ends = divide(helper);
        joined_.join(phase, ends.entry);
        phase = ends.exit;
      } else if (builtinName(call).ends_with("barrier") && isCollective(call) &&
                 (kernel_.constantOf(call->getArg(0)).value_or(0) & localFence)) {
        phase = fresh();
      }
    }
    for (const CFGBlock* next : block->succs())
      if (next)
        joined_.join(phase, firstBlock + next->getBlockID());
  }
  return functions_[function] = {firstBlock + graph->getEntry().getBlockID(),
                                 firstBlock + graph->getExit().getBlockID()};
}

std::set<unsigned> Phases::of(const Stmt* node) const {
  const FunctionDecl* function = kernel_.functionOf(node);
  if (functions_.contains(function)) {
    while (node && !phases_.contains(node))
      node = kernel_.parentOf(node);
    return {joined_.findLeader(phases_.lookup(node))};
  }
  auto [known, isNew] = helperPhases_.try_emplace(function);
  if (isNew)
    kernel_.forEach<CallExpr>([&](const CallExpr* call) {
      if (helperOf(call) == function)
        known->second.merge(of(call));
    });
  return known->second;
}

} // namespace clscope::instrument
