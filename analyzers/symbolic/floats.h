#pragma once

// Floats are modelled only as far as they come from constants and converted whole numbers.

#include "analyzers/symbolic/term.h"

#include <llvm/IR/InstrTypes.h>

namespace clscope::analysis {

Term floatConstant(double value);
Term floatOf(Term integer);
std::optional<Term> integerOf(Term real);
/// Unset if the operation is not modelled.
std::optional<Term> floatOperation(unsigned opcode, Term a, Term b, unsigned bits);
/// Takes it that no operand is a NaN.
Term compareFloats(llvm::CmpInst::Predicate predicate, Term a, Term b);

} // namespace clscope::analysis
