// Traversals of terms.

#include "analyzers/symbolic/term.h"

#include <llvm/ADT/DenseSet.h>

namespace clscope::analysis {
namespace {

Term rebuilt(const Node& node, const Terms& operands) {
  switch (node.op) {
  case Op::constant:
  case Op::variable:
    break;
  case Op::function:
    return function(node.value, operands, node.range, node.ownTraits);
  case Op::sum: {
    Term total = node.value;
    for (auto [operand, factor] : llvm::zip(operands, node.factors))
      total = total + operand * factor;
    return total;
  }
  case Op::product:
    return operands[0] * operands[1];
  case Op::quotient:
    return quotient(operands[0], node.value);
  case Op::remainder:
    return remainder(operands[0], node.value);
  case Op::choice:
    return choice(operands[0], operands[1], operands[2]);
  case Op::atMostZero:
    return operands[0] <= 0;
  case Op::isZero:
    return equal(operands[0], 0);
  case Op::negation:
    return !operands[0];
  case Op::conjunction:
    return allOf(operands);
  }
  return Term(&node);
}

} // namespace

bool mentions(Term term, Term variable) {
  return llvm::is_contained(term->variables, variable.node());
}

void walk(llvm::ArrayRef<Term> roots, llvm::function_ref<bool(Term)> visit) {
  llvm::DenseSet<const Node*> seen;
  for (Terms pending(roots); !pending.empty();)
    if (Term term = pending.pop_back_val(); seen.insert(term.node()).second && visit(term))
      pending.append(term->operands);
}

void Substitution::set(Term variable, Term value) {
  if (variable.constant())
    return;
  results_[variable.node()] = value.node();
  traits_ |= variable->traits;
}

Term Substitution::operator()(Term term) {
  if (!term.has(traits_))
    return term;
  if (const Node* known = results_.lookup(term.node()))
    return Term(known);
  Terms operands = llvm::map_to_vector<2>(term->operands, std::ref(*this));
  Term result = operands == term->operands ? term : rebuilt(*term.node(), operands);
  results_[term.node()] = result.node();
  return result;
}

Certainty::Certainty(unsigned traits, std::function<bool(Term)> distrusts)
    : traits_(traits), distrusts_(std::move(distrusts)) {}

Certainty::Certainty(unsigned traits)
    : Certainty(traits, [traits](Term term) { return (term->ownTraits & traits) != 0; }) {}

Term Certainty::operator()(Term term) {
  if (!term.has(traits_))
    return 1;
  if (const Node* known = results_.lookup(term.node()))
    return Term(known);
  Term result = 0;
  if (!distrusts_(term)) {
    Terms certain = llvm::map_to_vector<2>(term->operands, std::ref(*this));
    Terms ways{term->op == Op::choice
                   ? certain[0] && choice(term->operands[0], certain[1], certain[2])
                   : allOf(certain)};
    // One part that is certainly false settles a conjunction.
    if (term->op == Op::conjunction && !ways[0].is(1))
      for (auto [part, isCertain] : llvm::zip(term->operands, certain))
        ways.push_back(isCertain && !part);
    result = anyOf(ways);
  }
  results_[term.node()] = result.node();
  return result;
}

} // namespace clscope::analysis
