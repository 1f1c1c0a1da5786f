#pragma once

#include "analyzers/symbolic/behaviour.h"

namespace clscope::analysis {

/// The local IDs and counters that tell apart the instances of an access in one group.
Terms variablesOf(const Access& access, const Behaviour& behaviour);

/// IDs and counters that may make the write land on `byte`, read off its offset as digits are.
/// Those that the offset does not settle are 0, unless they are among `kept`.
Substitution likelyWriter(const Access& write, Term byte, const Behaviour& behaviour,
                          llvm::ArrayRef<Term> kept);

} // namespace clscope::analysis
