#pragma once

#include "analyzers/instrument/kernel.h"

namespace clscope::instrument {

/// What an lvalue lies in: a variable, or whatever a pointer points to. Neither for a literal.
struct Root {
  const VarDecl* variable = nullptr;
  const Expr* pointer = nullptr;
  /// The subscripts of true arrays on the way.
  llvm::SmallVector<const ArraySubscriptExpr*, 2> subscripts;
  /// Whether it is in a packed struct, and so perhaps less aligned than its type.
  bool packed = false;
};
Root rootOf(const Expr* lvalue);

/// One reading or writing of memory, by an operator or by a builtin.
struct Access : Root {
  enum class Form {
    /// `node` is the lvalue.
    lvalue,
    /// `node` is a builtin's pointer argument.
    pointer,
    /// As `pointer`, for each element of an asynchronous copy.
    copy,
  };
  struct Range {
    uint64_t offset, size;
  };

  Form form = Form::lvalue;
  const Expr* node = nullptr;
  /// The load, assignment or call.
  const Expr* operation = nullptr;
  QualType type;
  /// Unset for the generic address space.
  std::optional<Space> space;
  bool reads = false, writes = false, atomic = false;
  uint64_t size = 0, alignment = 1;
  /// The bytes of those `size` that are meant: a swizzle picks some.
  llvm::SmallVector<Range, 1> ranges;
  /// For vload and vstore: the argument that steps the pointer, by `stride` bytes at a time.
  const Expr* step = nullptr;
  uint64_t stride = 0;

  uint64_t bytesMeant() const;
  /// A private variable is a register, unless a pointer leads to it.
  bool isMemory() const { return !variable || space != Space::private_; }
};

std::vector<Access> accessesOf(const Kernel& kernel);

} // namespace clscope::instrument
