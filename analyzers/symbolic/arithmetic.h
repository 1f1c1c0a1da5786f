#pragma once

// Integer arithmetic on terms.

#include "analyzers/symbolic/term.h"

#include <llvm/IR/InstrTypes.h>

namespace clscope::analysis {

Range rangeOf(const llvm::Type* type);
/// Reduces to a signed integer of this many bits.
Term wrapped(Term value, unsigned bits);
Term asUnsigned(Term value, unsigned bits);

/// Unset if the operation is not modelled. `mayWrap` is false where overflow is undefined.
std::optional<Term> integerOperation(unsigned opcode, Term a, Term b, unsigned bits, bool mayWrap);
Term compareIntegers(llvm::CmpInst::Predicate predicate, Term a, Term b);

} // namespace clscope::analysis
