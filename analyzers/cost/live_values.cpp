#include "analyzers/cost/cost.h"

#include <llvm/IR/InstIterator.h>

namespace clscope::analysis {

using namespace llvm;

RegisterUse estimateRegisters(const Kernel& kernel) {
  const DataLayout& layout = kernel.function.getDataLayout();
  auto wordsOf = [&](const Value& value) -> uint32_t {
    Type* type = value.getType();
    if (isa<AllocaInst>(value) || !type->isSized() || type->isTargetExtTy() ||
        type->isIntOrIntVectorTy(1))
      return 0;
    bool isLocalPointer =
        type->isPointerTy() && Memory(type->getPointerAddressSpace()) == Memory::local;
    return isLocalPointer ? 1 : divideCeil(layout.getTypeSizeInBits(type), 32);
  };

  // By instruction: the words that stop being live there, and by block, those live at its end.
  DenseMap<const Instruction*, uint32_t> dying;
  DenseMap<const BasicBlock*, uint32_t> liveOut;
  for (const Instruction& value : instructions(kernel.function)) {
    uint32_t words = wordsOf(value);
    if (words == 0)
      continue;
    SmallPtrSet<const BasicBlock*, 8> outlives;
    SmallVector<const BasicBlock*> pending;
    SmallDenseMap<const BasicBlock*, const Instruction*> lastUse;
    for (const Use& use : value.uses()) {
      const auto* user = cast<Instruction>(use.getUser());
      if (const auto* phi = dyn_cast<PHINode>(user)) {
        pending.push_back(phi->getIncomingBlock(use));
        continue;
      }
      if (const Instruction*& last = lastUse[user->getParent()]; !last || last->comesBefore(user))
        last = user;
      if (user->getParent() != value.getParent())
        append_range(pending, predecessors(user->getParent()));
    }
    while (!pending.empty())
      if (const BasicBlock* block = pending.pop_back_val(); outlives.insert(block).second) {
        liveOut[block] += words;
        if (block != value.getParent())
          append_range(pending, predecessors(block));
      }
    for (auto [block, user] : lastUse)
      if (!outlives.contains(block))
        dying[user] += words;
  }

  uint32_t most = 0;
  for (const BasicBlock& block : kernel.function) {
    uint32_t live = liveOut.lookup(&block);
    for (const Instruction& instruction : reverse(block)) {
      most = std::max(most, live);
      live += dying.lookup(&instruction) - (instruction.use_empty() ? 0 : wordsOf(instruction));
    }
  }
  return {Origin::modelled, "the most 32-bit values live at once, before optimisation", most};
}

} // namespace clscope::analysis
