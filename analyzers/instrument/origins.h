#pragma once

#include "analyzers/instrument/accesses.h"

#include <llvm/ADT/MapVector.h>

#include <set>

namespace clscope::instrument {

/// Which allocations each pointer may lead into, whatever path the kernel takes. An allocation is
/// a pointer parameter of the kernel, or a variable; they are numbered from 1.
class Origins {
public:
  using Set = std::set<uint32_t>;
  /// In a set: something whose bounds are not known, such as a string literal.
  static constexpr uint32_t unknown = 0;

  /// Where a pointer expression gets its value, once arithmetic, casts and choices are set aside.
  struct Source {
    enum Kind { address, variable, call, memory, assignment, literal } kind;
    const Expr* node;
    /// The variable whose address or value is taken, or the function that is called.
    const ValueDecl* declaration = nullptr;
  };

  Origins(const Kernel& kernel, const std::vector<Access>& accesses);

  llvm::SmallVector<Source, 1> sourcesOf(const Expr* pointer) const;
  Set of(const Expr* pointer) const;
  /// Only those in the access's address space.
  Set of(const Access& access) const;
  /// Of a followed variable, or of what a function returns.
  Set of(const ValueDecl* holder) const { return holders_.lookup(holder); }

  /// The variable, if this names a private pointer that only its name can change.
  const VarDecl* followed(const Expr* lvalue) const;
  bool isFollowed(const VarDecl* variable) const;
  bool isAddressTaken(const VarDecl* variable) const { return addressTaken_.contains(variable); }

  uint32_t numberOf(const VarDecl* variable) const { return numbers_.lookup(variable); }
  const VarDecl* variableOf(uint32_t allocation) const {
    return numbers_.begin()[allocation - 1].first;
  }
  uint32_t count() const { return numbers_.size() + 1; }
  bool isBuffer(uint32_t allocation) const { return allocation <= buffers_; }
  std::optional<Space> spaceOf(uint32_t allocation) const;

private:
  void findFlows();
  void number(const VarDecl* variable) { numbers_.insert({variable, numbers_.size() + 1}); }
  /// A null holder stands for all pointers that are kept in memory or turned into integers.
  void addFlow(const ValueDecl* holder, const Expr* pointer);

  const Kernel& kernel_;
  llvm::MapVector<const VarDecl*, uint32_t> numbers_;
  uint32_t buffers_ = 0;
  llvm::DenseSet<const VarDecl*> addressTaken_;
  std::vector<std::pair<const ValueDecl*, const Expr*>> flows_;
  llvm::DenseMap<const ValueDecl*, Set> holders_;
};

} // namespace clscope::instrument
