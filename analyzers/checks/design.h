#pragma once

// Checks of an FPGA design as a whole: of its kernels, and the channels between them.

#include "analyzers/symbolic/behaviour.h"

namespace clscope::analysis {

/// One channel, or one element of an array of them.
struct Queue {
  static constexpr int64_t anyElement = INT64_MIN;
  auto operator<=>(const Queue&) const = default;

  /// Its place in the design's channels.
  size_t channel = 0;
  /// In the order of memory.
  int64_t element = 0;
};

/// A read or a write, by one copy of a kernel.
struct Transfer : Location {
  /// Such as "`stage`" or "copy 1 of `stage`".
  std::string maker;
  Queue queue;
  bool write = false;
  bool blocking = false;
  /// False if a condition that is not modelled may keep it from this element.
  bool isCertain = false;
  /// For a write, the blocking reads that always come first.
  std::map<Queue, Location> awaited;
};

/// How many items one launch moves: a constant, plus each argument times its factor.
struct ItemCount {
  int64_t constant = 0;
  std::map<std::string, int64_t> factors;
  /// False if one launch of one work-item moves one item at each call.
  bool repeats = false;
};

struct Design {
  /// Adds what the kernel does with channels. Needs the behaviour's TermArena.
  void add(const Kernel& kernel, const Behaviour& behaviour);
  /// Such as "`link[2][0]`".
  std::string nameOf(Queue queue) const;
  int64_t elementsOf(size_t channel) const;

  std::string mainFile;
  const std::vector<FpgaChannel>& channels;
  std::vector<Transfer> transfers;
  /// By channel, and whether they are writes. Unset where the number is not plain.
  std::map<std::pair<size_t, bool>, std::optional<ItemCount>> counts;
  /// Whether `transfers` has all that any kernel can make.
  bool isComplete = true;
  /// Whether given arguments may have ruled some out.
  bool hasArguments = false;
};

void checkChannelEnds(const Design& design, std::vector<Finding>& findings);
void checkChannelDeadlocks(const Design& design, std::vector<Finding>& findings);
void checkChannelBalance(const Design& design, std::vector<Finding>& findings);
void checkAutorunKernels(const clang::ASTContext& context, std::vector<Finding>& findings);

} // namespace clscope::analysis
