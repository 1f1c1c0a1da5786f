#pragma once

// What one work-item does, as terms over its IDs. Nothing here grows with the size of the launch.

#include "analyzers/frontend/ir.h"
#include "analyzers/symbolic/term.h"
#include "protocol/messages/analysis.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <array>
#include <set>

namespace clscope::analysis {

/// A normalised kernel, and what is known of its launch.
struct Kernel {
  Kernel(llvm::Function& function, const Signature& signature, LaunchFacts facts);

  llvm::Function& function;
  const Signature& signature;
  LaunchFacts facts;
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  /// The dimensions that it asks about, and those in which it asks about its place in a group.
  std::array<bool, 3> usesDimension{}, usesLocalDimension{};
  /// Those in which it tells one group from another.
  std::array<bool, 3> tellsGroupsApart{};
  /// Whether groups make any difference to it.
  bool usesGroups = false;
  /// From the max_work_group_size of an FPGA kernel, if that gives each side.
  std::vector<uint64_t> largestGroup;
};

using Extent = std::array<uint64_t, 3>;

/// A launch to reason about: the facts, completed by assumptions.
struct Scenario {
  Extent local{1, 1, 1};
  Extent global{1, 1, 1};
  /// Values for integer arguments that were not given. The rest stay symbolic.
  std::map<std::string, int64_t> values;
};

/// The largest value that an integer argument is assumed to have, unless it is given.
constexpr int64_t largestArgument = 1 << 24;

struct Array {
  /// As the source would name the element at this offset, such as "tile[3][16]".
  std::string element(int64_t offset) const;

  std::string name;
  Memory memory = Memory::global;
  std::optional<uint64_t> bytes;
  /// The size in bytes of what each subscript selects, outermost first. Empty for a scalar.
  std::vector<uint64_t> steps;
};

/// How many barriers that fence local memory, barriers that fence global memory, and waits for
/// asynchronous copies a work-item has passed.
enum Phase { localPhase, globalPhase, copyPhase };
using Phases = std::array<Term, 3>;

struct Event {
  const llvm::Instruction* instruction = nullptr;
  /// Whether the work-item gets here, in the iteration that `counters` give.
  Term guard;
  /// One for each enclosing loop that is summarised and not unrolled, outermost first.
  Terms counters;
  /// Events in one iteration happen in this order.
  size_t order = 0;
};

struct Access : Event {
  size_t array = 0;
  Term offset;
  Term bytes;
  bool reads = false;
  bool writes = false;
  bool atomic = false;
  /// Part of an asynchronous copy, which the group makes as one.
  bool collective = false;
  /// After a loop that waits on an atomic, or a fence on channels. Either may be a lock.
  bool maybeLocked = false;
  Phases phases;
  /// What is written, where known.
  Terms value;
};

struct Collective : Event {
  std::string name;
  /// For a barrier, which phases it advances.
  std::optional<std::array<bool, 2>> fences;
  /// The arguments that must be the same throughout the group.
  Terms uniformArguments;
};

struct ChannelUse : Event {
  /// Past the last array if it is not known.
  size_t array = 0;
  Term element;
  bool write = false;
  bool blocking = false;
};

struct Branch : Event {
  Term condition;
};

struct Behaviour {
  Term globalId(size_t dimension) const;

  Scenario scenario;
  /// If groups make no difference to the kernel, the whole launch is one group.
  std::array<Term, 3> localId, groupId;
  /// Which copy of a replicated FPGA kernel this is.
  std::array<Term, 3> computeId;
  Extent offset{};
  /// False for the IDs that a last, smaller group lacks.
  Term exists = 1;
  std::vector<std::pair<std::string, Term>> symbolicArguments;

  std::vector<Array> arrays;
  std::vector<Access> accesses;
  std::vector<Collective> collectives;
  std::vector<Branch> branches;
  std::vector<ChannelUse> channelUses;
  /// For each counter, the iteration in which its loop ends.
  llvm::DenseMap<const Node*, const Node*> lastIterations;
  /// The conditions of loops that could be unrolled if their arguments were known.
  Terms undecidedLoops;
  /// Why some accesses may be missing, and why some events of any kind may be.
  std::string untracedAccess, unexplored;
  bool usesSubGroupBarrier = false;

  /// How often a work-item that takes every branch runs each block, and goes round each loop.
  llvm::DenseMap<const llvm::BasicBlock*, uint64_t> visits;
  llvm::DenseMap<const llvm::Loop*, std::optional<uint64_t>> trips;
};

/// Needs a TermArena that outlives the result.
Behaviour execute(const Kernel& kernel, const Scenario& scenario);

} // namespace clscope::analysis
