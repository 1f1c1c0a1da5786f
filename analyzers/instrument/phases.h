#pragma once

#include "analyzers/instrument/kernel.h"

#include <llvm/ADT/IntEqClasses.h>

#include <set>

namespace clscope::instrument {

/// Divides a kernel at the barriers that fence local memory. As long as no barrier diverges, code
/// in different phases never runs at the same time within a group.
class Phases {
public:
  explicit Phases(const Kernel& kernel);

  /// The phases in which an expression may be evaluated.
  std::set<unsigned> of(const Stmt* node) const;

private:
  struct Ends {
    unsigned entry, exit;
  };
  unsigned fresh();
  Ends divide(const FunctionDecl* function);

  const Kernel& kernel_;
  llvm::IntEqClasses joined_;
  unsigned count_ = 0;
  llvm::DenseMap<const Stmt*, unsigned> phases_;
  llvm::DenseMap<const FunctionDecl*, Ends> functions_;
  /// For helpers with no barrier, which lie in the phases of their calls.
  mutable std::map<const FunctionDecl*, std::set<unsigned>> helperPhases_;
};

} // namespace clscope::instrument
