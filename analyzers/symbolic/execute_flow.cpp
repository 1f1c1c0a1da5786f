// Blocks and branches.

#include "analyzers/symbolic/arithmetic.h"
#include "analyzers/symbolic/executor.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>

namespace clscope::analysis {

using namespace llvm;

/// Beyond this a term is a hash or the like, which no check could use.
static constexpr uint32_t maxDepth = 250;
static constexpr size_t maxSteps = 1'000'000;

Behaviour execute(const Kernel& kernel, const Scenario& scenario) {
  return Executor(kernel, scenario).run();
}

Term Behaviour::globalId(size_t dimension) const {
  return groupId[dimension] * scenario.local[dimension] + localId[dimension] + offset[dimension];
}

Executor::Executor(const Kernel& kernel, const Scenario& scenario)
    : kernel_(kernel), layout_(kernel.function.getDataLayout()) {
  result_.scenario = scenario;
  std::ranges::copy(kernel.facts.offset, result_.offset.begin());
  for (size_t d = 0; d < 3; ++d) {
    auto items = int64_t(scenario.local[d]),
         groups = int64_t(divideCeil(scenario.global[d], items));
    // An assumed size keeps its variable, so that tests of the global ID can still be told apart.
    bool isAssumed = kernel.facts.global.empty() && kernel.usesGroups && kernel.usesDimension[d];
    if (items > 1)
      result_.localId[d] = variable({0, items - 1}, kernel.usesGroups ? onItem : onItem | onGroup);
    if (groups > 1 || isAssumed)
      result_.groupId[d] = variable({0, groups - 1}, onGroup);
    context_ = result_.exists =
        result_.exists && result_.globalId(d) < scenario.global[d] + result_.offset[d];
  }
  if (kernel.signature.autorun)
    for (auto [id, copies] : zip(result_.computeId, kernel.signature.computeUnits))
      if (copies > 1)
        id = variable({0, int64_t(copies) - 1}, onCounter);
  for (const Argument& argument : kernel.function.args()) {
    Lanes value = argumentValue(argument);
    values_[&argument] = value;
  }
}

Behaviour Executor::run() && {
  ReversePostOrderTraversal<const Function*> order(&kernel_.function);
  if (containsIrreducibleCFG<const BasicBlock*>(order, kernel_.loops)) {
    result_.unexplored = "a goto jumps into the middle of a loop";
    return std::move(result_);
  }
  for (const BasicBlock* block : order) {
    const Loop* loop = kernel_.loops.getLoopFor(block);
    regions_[loop].push_back(block);
    if (loop && loop->getHeader() == block)
      regions_[loop->getParentLoop()].push_back(block);
  }
  runRegion(nullptr, {&kernel_.function.getEntryBlock(), 1, Terms(ArrayRef(phases_))});
  return std::move(result_);
}

Event Executor::here(const Instruction& instruction) {
  return {&instruction, context_ && guard_, counters_, ++steps_};
}

Executor::Edge Executor::merged(const Edges& edges) {
  if (edges.size() == 1)
    return edges[0];
  Terms guards = map_to_vector<2>(edges, [](const Edge& edge) { return edge.guard; });
  Edge all = edges.back();
  all.guard = anyOf(guards);
  factorOut(guards);
  for (size_t i = edges.size() - 1; i-- > 0;)
    for (auto [value, other] : zip(all.carried, edges[i].carried))
      value = choice(guards[i], other, value);
  return all;
}

/// A dominator from which every path of the same iteration leads to the block, so that both have
/// one guard. That keeps what happens in a branch or a loop out of the guards that follow it.
const BasicBlock* Executor::controlEquivalent(const BasicBlock* block, const Loop* loop) {
  auto [known, isNew] = equivalents_.try_emplace(block, nullptr);
  if (!isNew)
    return known->second;
  const DomTreeNode* above = kernel_.dominators.getNode(block)->getIDom();
  while (kernel_.loops.getLoopFor(above->getBlock()) != loop)
    above = above->getIDom();
  SmallPtrSet<const BasicBlock*, 16> seen{block};
  for (SmallVector<const BasicBlock*> pending{above->getBlock()}; !pending.empty();) {
    const BasicBlock* next = pending.pop_back_val();
    const Loop* around = kernel_.loops.getLoopFor(next);
    if (isa<ReturnInst>(next->getTerminator()) ||
        (around != loop && around->getHeader() == next && around->hasNoExitBlocks()))
      return nullptr;
    for (const BasicBlock* successor : successors(next)) {
      if (loop && (successor == loop->getHeader() || !loop->contains(successor)))
        return nullptr;
      if (seen.insert(successor).second)
        pending.push_back(successor);
    }
  }
  return known->second = above->getBlock();
}

Executor::Iteration Executor::runRegion(const Loop* loop, const Edge& entry) {
  DenseMap<const BasicBlock*, Edges> incoming{{entry.to, {entry}}};
  DenseMap<const BasicBlock*, const Node*> guards;
  Edges back;
  Iteration iteration;
  for (const BasicBlock* block : regions_[loop]) {
    auto found = incoming.find(block);
    if (found == incoming.end())
      continue;
    if (steps_ > maxSteps) {
      result_.unexplored = "the kernel is too large to follow";
      break;
    }
    Edge edge = merged(found->second);
    if (block != entry.to)
      if (const Node* same = guards.lookup(controlEquivalent(block, loop)))
        edge.guard = Term(same);
    guards[block] = edge.guard.node();
    const Loop* inner = kernel_.loops.getLoopFor(block);
    for (Edge& out : inner == loop ? runBlock(edge) : runLoop(*inner, edge)) {
      if (out.guard.is(0))
        continue;
      Edges& list = !loop                         ? incoming[out.to]
                    : out.to == loop->getHeader() ? back
                    : loop->contains(out.to)      ? incoming[out.to]
                                                  : iteration.exits;
      list.push_back(std::move(out));
    }
  }
  if (!back.empty())
    iteration.next = merged(back);
  return iteration;
}

Executor::Edge Executor::edgeTo(const BasicBlock* to, const BasicBlock* from, Term guard) {
  Edge edge{to, guard_ && guard, Terms(ArrayRef(phases_))};
  for (const PHINode& phi : to->phis())
    edge.carried.append(valueOf(phi.getIncomingValueForBlock(from)));
  return edge;
}

Executor::Edges Executor::runBlock(const Edge& entry) {
  const BasicBlock* block = entry.to;
  guard_ = entry.guard;
  const Term* carried = std::ranges::copy_n(entry.carried.begin(), 3, phases_.begin()).in;
  if (!trial_)
    result_.visits[block] = SaturatingAdd(result_.visits[block], repeats_);

  for (const Instruction& instruction : make_range(block->begin(), std::prev(block->end()))) {
    ++steps_;
    Lanes value;
    if (isa<PHINode>(instruction)) {
      value.assign(carried, carried + termCount(instruction.getType()));
      carried += value.size();
    } else if (isa<LoadInst, StoreInst>(instruction)) {
      value = transfer(instruction);
    } else if (const auto* called = dyn_cast<CallBase>(&instruction)) {
      value = call(*called);
    } else {
      value = evaluate(cast<Operator>(instruction));
    }
    for (Term& lane : value)
      if (lane->depth > maxDepth)
        lane = unknownOver(lane, lane->range, lane.has(onData) ? onData : onOpaque);
    value.resize(termCount(instruction.getType()));
    values_[&instruction] = std::move(value);
  }

  const Instruction* last = block->getTerminator();
  if (last->getNumSuccessors() < 2)
    return last->getNumSuccessors() ? Edges{edgeTo(last->getSuccessor(0), block, 1)} : Edges();
  Term tested = valueOf(last->getOperand(0))[0];
  if (!trial_ && tested.has(onItem))
    result_.branches.push_back({here(*last), tested});
  const auto* selection = dyn_cast<SwitchInst>(last);
  if (!selection)
    return {edgeTo(last->getSuccessor(0), block, tested),
            edgeTo(last->getSuccessor(1), block, !tested)};
  Edges edges;
  Term matchesNone = 1;
  for (const auto& option : selection->cases()) {
    Term matches = equal(tested, valueOf(option.getCaseValue())[0]);
    edges.push_back(edgeTo(option.getCaseSuccessor(), block, matches));
    matchesNone = matchesNone && !matches;
  }
  edges.push_back(edgeTo(selection->getDefaultDest(), block, matchesNone));
  return edges;
}

} // namespace clscope::analysis
