#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

namespace clscope::analysis {

/// What a call in unoptimised IR does, judged by its mangled name.
struct BuiltinCall {
  enum Kind {
    pure,
    workItem,
    barrier,
    /// Must be reached by the whole group, like a barrier, but orders no memory.
    workGroup,
    subGroup,
    asyncCopy,
    wait,
    atomic,
    vectorLoad,
    vectorStore,
    image,
    channel,
    /// Such as sincos, which also writes through its last argument.
    pointerResult,
    /// Such as printf and the fences, which touch nothing that is checked.
    harmless,
    /// Takes a pointer, and its body is not known.
    foreign,
  };

  explicit BuiltinCall(const llvm::CallBase& call);

  llvm::StringRef name;
  Kind kind = pure;
  /// Of the first parameter.
  bool isUnsigned = false;
};

/// The memory that a vload or a vstore touches: `bytes` at `step` times its offset argument.
struct VectorTransfer {
  explicit VectorTransfer(const llvm::CallBase& call);
  uint64_t bytes;
  uint64_t step;
};

unsigned laneCount(const llvm::Type* type);

/// Clang reads a whole vector to use one lane, and rewrites a whole vector to change one. Gives a
/// mask of the lanes that the source really touches.
uint32_t touchedLanes(const llvm::Instruction& loadOrStore);

} // namespace clscope::analysis
