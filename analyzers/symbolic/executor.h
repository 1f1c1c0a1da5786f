#pragma once

// Runs a kernel symbolically, all paths at once. Its parts are in the execute_*.cpp files.

#include "analyzers/frontend/ir_builtins.h"
#include "analyzers/symbolic/behaviour.h"

#include <llvm/IR/Operator.h>

namespace clscope::analysis {

/// A value has a term for each lane; integers are held as signed. A pointer has two: the number of
/// its array, and its offset in bytes.
using Lanes = Terms;

class Executor {
public:
  Executor(const Kernel& kernel, const Scenario& scenario);
  Behaviour run() &&;

private:
  /// A way into a block. Its guard is relative to the start of the enclosing loop's iteration.
  struct Edge {
    const llvm::BasicBlock* to;
    Term guard;
    /// The phases, then the lanes of each of the block's phis.
    Terms carried;
  };
  using Edges = std::vector<Edge>;
  struct Iteration {
    std::optional<Edge> next;
    Edges exits;
  };
  struct LoopShape;

  /// What is known of an array's contents at this point of the execution.
  struct Storage {
    void overwrite() { *this = {.type = type, .written = true, .holdsData = holdsData}; }

    const llvm::Constant* initializer = nullptr;
    const ArgumentFact* fact = nullptr;
    const ValueType* type = nullptr;
    /// Names the contents. Changes with each write.
    int64_t version = freshName();
    bool written = false;
    /// Whether input that differs between work-items has been stored in it.
    bool holdsData = false;
    /// The latest write, if it stored one value that is known.
    std::optional<Access> lastWrite;
  };

  // execute_flow.cpp
  Iteration runRegion(const llvm::Loop* loop, const Edge& entry);
  Edges runBlock(const Edge& entry);
  Edge edgeTo(const llvm::BasicBlock* to, const llvm::BasicBlock* from, Term guard);
  static Edge merged(const Edges& edges);
  const llvm::BasicBlock* controlEquivalent(const llvm::BasicBlock* block, const llvm::Loop* loop);
  Event here(const llvm::Instruction& instruction);

  // execute_loops.cpp
  Edges runLoop(const llvm::Loop& loop, Edge entry);
  Iteration runIteration(const llvm::Loop& loop, const Edge& entry);
  LoopShape sizeUp(const llvm::Loop& loop, const Edge& entry);
  uint64_t iterationsToUnroll(const llvm::Loop& loop, const LoopShape& shape);
  Edges summarize(const llvm::Loop& loop, const Edge& entry, const LoopShape& shape);
  void noteTrips(const llvm::Loop& loop, std::optional<uint64_t> trips);

  // execute_values.cpp
  Lanes valueOf(const llvm::Value* value);
  Lanes constantValue(const llvm::Constant& constant);
  Lanes argumentValue(const llvm::Argument& argument);
  Lanes evaluate(const llvm::Operator& operation);
  Lanes address(const llvm::GEPOperator& operation);
  Lanes unmodelled(llvm::StringRef operation, llvm::ArrayRef<Term> operands, llvm::Type* type);
  Lanes unpredictable(llvm::Type* type, unsigned traits = onOpaque);

  // execute_calls.cpp
  Lanes call(const llvm::CallBase& call);
  Term workItemQuery(llvm::StringRef name, size_t dimension);
  Lanes pureCall(const llvm::CallBase& call, const BuiltinCall& builtin);
  Lanes collectiveCall(const llvm::CallBase& call, const BuiltinCall& builtin);
  Lanes channelCall(const llvm::CallBase& call, const BuiltinCall& builtin);
  void asyncCopy(const llvm::CallBase& call, const BuiltinCall& builtin);
  void copyMemory(const llvm::MemIntrinsic& call);

  // execute_memory.cpp
  Lanes pointerTo(const llvm::Value& object);
  void record(const llvm::Instruction& instruction, const Lanes& pointer, Access access);
  Lanes transfer(const llvm::Instruction& loadOrStore);
  Lanes contents(const Lanes& pointer, llvm::Type* type);
  Term scalarAt(size_t array, Term offset, llvm::Type* type);
  Term forwarded(const Access& write, Term offset, Term otherwise);
  void forgetWhatLoopWrites(const llvm::Loop& loop);

  const Kernel& kernel_;
  const llvm::DataLayout& layout_;
  Behaviour result_;
  llvm::DenseMap<const llvm::Value*, Lanes> values_;
  std::vector<Storage> storage_;
  llvm::StringMap<int64_t> functionNames_;
  /// In reverse post-order: each loop's own blocks, and the headers of the loops just inside it.
  llvm::DenseMap<const llvm::Loop*, std::vector<const llvm::BasicBlock*>> regions_;
  llvm::DenseMap<const llvm::BasicBlock*, const llvm::BasicBlock*> equivalents_;

  /// Whether this iteration of the enclosing loops is reached, and this block within it.
  Term context_ = 1, guard_ = 1;
  Phases phases_;
  Terms counters_;
  /// While a loop is being sized up nothing is recorded.
  bool trial_ = false;
  bool maybeLocked_ = false;
  uint64_t repeats_ = 1, unrolled_ = 1;
  size_t steps_ = 0;
};

/// How many terms a value of this type has.
inline unsigned termCount(const llvm::Type* type) {
  return type->isPointerTy() ? 2 : laneCount(type);
}

} // namespace clscope::analysis
