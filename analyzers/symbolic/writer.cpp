#include "analyzers/symbolic/writer.h"

namespace clscope::analysis {

Terms variablesOf(const Access& access, const Behaviour& behaviour) {
  Terms variables = access.counters;
  llvm::copy_if(behaviour.localId, std::back_inserter(variables),
                [](Term id) { return !id.constant(); });
  return variables;
}

Substitution likelyWriter(const Access& write, Term byte, const Behaviour& behaviour,
                          llvm::ArrayRef<Term> kept) {
  Terms variables = variablesOf(write, behaviour);
  std::ranges::sort(variables, std::greater(),
                    [&](Term id) { return std::abs(factorOf(write.offset, id)); });
  Substitution writer, atZero;
  for (Term id : variables)
    atZero.set(id, factorOf(write.offset, id) < 0 ? id->range.high : 0);
  Term rest = byte - atZero(write.offset);
  for (Term id : variables) {
    int64_t factor = factorOf(write.offset, id);
    if (factor == 0) {
      writer.set(id, llvm::is_contained(kept, id) ? id : 0);
      continue;
    }
    Term digit = maximum(minimum(quotient(rest, std::abs(factor)), id->range.high), 0);
    writer.set(id, factor > 0 ? digit : id->range.high - digit);
    rest = rest - digit * std::abs(factor);
  }
  return writer;
}

} // namespace clscope::analysis
