#include "analyzers/symbolic/node_pool.h"

#include <llvm/ADT/DenseSet.h>

#include <numeric>

namespace clscope::analysis {
namespace {

using Wide = __int128;

bool isOpen(int64_t bound) { return bound == INT64_MIN || bound == INT64_MAX; }
int64_t saturated(Wide value) { return int64_t(std::clamp<Wide>(value, INT64_MIN, INT64_MAX)); }
int64_t floorDivide(int64_t a, int64_t b) { return a / b - int64_t(a % b < 0); }

Range rangeOfProduct(Range a, Range b) {
  auto times = [](int64_t x, int64_t y) {
    return saturated(Wide(x) * y * (isOpen(x) || isOpen(y) ? 2 - int(isOpen(x) && isOpen(y)) : 1));
  };
  auto [low, high] = std::minmax(
      {times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return {low, high};
}

/// A sum being put together.
struct Linear {
  struct Part {
    Term atom;
    int64_t factor;
  };

  Linear() = default;
  explicit Linear(Term term) { add(term, 1); }

  Linear& add(Term term, int64_t factor) {
    if (term->op == Op::constant || term->op == Op::sum)
      constant = checked(constant + Wide(term->value) * factor);
    else
      addPart(term, factor);
    if (term->op == Op::sum)
      for (auto [atom, inner] : llvm::zip(term->operands, term->factors))
        addPart(atom, checked(Wide(inner) * factor));
    return *this;
  }

  Range range() const {
    Range total{constant, constant};
    for (auto [atom, factor] : parts) {
      Range part = rangeOfProduct(atom->range, {factor, factor});
      bool openBelow = total.low == INT64_MIN || part.low == INT64_MIN;
      bool openAbove = total.high == INT64_MAX || part.high == INT64_MAX;
      total = {openBelow ? INT64_MIN : saturated(Wide(total.low) + part.low),
               openAbove ? INT64_MAX : saturated(Wide(total.high) + part.high)};
    }
    return total;
  }

  Term term() const {
    if (overflows) {
      Terms atoms;
      for (auto [atom, factor] : parts)
        atoms.push_back(atom);
      return unknownOver(atoms, {});
    }
    if (parts.size() == 1 && parts[0].factor == 1 && constant == 0)
      return parts[0].atom;
    Node node{.op = parts.empty() ? Op::constant : Op::sum, .value = constant, .range = range()};
    for (auto [atom, factor] : parts) {
      node.operands.push_back(atom);
      node.factors.push_back(factor);
    }
    return intern(std::move(node));
  }

  int64_t commonFactor() const {
    int64_t common = 0;
    for (auto [atom, factor] : parts)
      common = std::gcd(common, factor);
    return common;
  }

  /// Splits it as `whole * divisor + rest`, with the rest's constant in [0, divisor).
  std::pair<Linear, Linear> split(int64_t divisor) const {
    Linear whole, rest;
    whole.constant = floorDivide(constant, divisor);
    rest.constant = int64_t(constant - Wide(whole.constant) * divisor);
    for (auto [atom, factor] : parts)
      if (factor % divisor == 0)
        whole.parts.push_back({atom, factor / divisor});
      else
        rest.parts.push_back({atom, factor});
    return {whole, rest};
  }

  int64_t constant = 0;
  llvm::SmallVector<Part, 6> parts;
  bool overflows = false;

private:
  int64_t checked(Wide value) {
    overflows |= value != saturated(value) || value == INT64_MIN;
    return overflows ? 1 : int64_t(value);
  }

  void addPart(Term atom, int64_t factor) {
    auto* place =
        llvm::partition_point(parts, [&](Part part) { return part.atom->serial < atom->serial; });
    if (place == parts.end() || place->atom != atom)
      place = parts.insert(place, {atom, 0});
    place->factor = checked(Wide(place->factor) + factor);
    if (place->factor == 0)
      parts.erase(place);
  }
};

Term truth(Op op, Terms operands) {
  return intern({.op = op, .operands = std::move(operands), .range = {0, 1}});
}

bool isChoiceOfConstants(Term term) {
  return term->op == Op::choice && term->operands[1].constant() && term->operands[2].constant();
}

/// The one quotient that every value in the range has, if so.
std::optional<int64_t> onlyQuotient(Range range, int64_t divisor) {
  int64_t first = floorDivide(range.low, divisor);
  bool same =
      !isOpen(range.low) && !isOpen(range.high) && first == floorDivide(range.high, divisor);
  return same ? std::optional(first) : std::nullopt;
}

/// A test of one truth value, scaled and shifted, is that value, its negation or a constant.
std::optional<Term> testOfTruth(const Linear& sum, bool (*test)(Wide)) {
  if (sum.parts.size() != 1 || !sum.parts[0].atom->isTruth() ||
      sum.parts[0].atom->op < Op::atMostZero)
    return std::nullopt;
  return choice(sum.parts[0].atom, test(Wide(sum.constant) + sum.parts[0].factor),
                test(sum.constant));
}

Term isZero(Linear sum) {
  Range range = sum.range();
  if (range.low > 0 || range.high < 0 || range.low == range.high)
    return range.low == 0;
  if (auto simple = testOfTruth(sum, [](Wide value) { return value == 0; }))
    return *simple;
  int64_t common = sum.commonFactor();
  if (sum.constant % common != 0)
    return 0;
  sum = sum.split(common).first;
  // As with digits: where small parts cannot add up to one step of the large, each must match.
  for (auto [atom, factor] : sum.parts) {
    if (factor == 1 || factor == -1)
      continue;
    int64_t radix = std::abs(factor);
    auto [whole, rest] = sum.split(radix);
    Range small = rest.range();
    if (isOpen(small.low) || isOpen(small.high))
      continue;
    int64_t carry = floorDivide(small.high, radix);
    if (Wide(carry - 1) * radix < small.low)
      return equal(rest.term(), Term(carry) * radix) && equal(whole.term(), -carry);
  }
  if (sum.parts[0].factor < 0)
    sum = Linear().add(sum.term(), -1);
  return truth(Op::isZero, {sum.term()});
}

} // namespace

Term operator+(Term a, Term b) { return Linear(a).add(b, 1).term(); }
Term operator-(Term a, Term b) { return Linear(a).add(b, -1).term(); }

Term operator*(Term a, Term b) {
  for (auto [x, y] : {std::pair(a, b), std::pair(b, a)})
    if (auto factor = x.constant())
      return Linear().add(y, *factor).term();
  for (auto [x, y] : {std::pair(a, b), std::pair(b, a)}) {
    if (x->isTruth())
      return choice(x, y, 0);
    if (isChoiceOfConstants(x))
      return choice(x->operands[0], x->operands[1] * y, x->operands[2] * y);
  }
  if (a->serial > b->serial)
    std::swap(a, b);
  Range range = rangeOfProduct(a->range, b->range);
  if ((a->traits | b->traits) & (onArgument | onData | onOpaque | onTrial))
    return derived(nonlinearProduct, {a, b}, range);
  return intern({.op = Op::product, .operands = {a, b}, .range = range});
}

Term quotient(Term a, int64_t divisor) {
  auto [whole, rest] = Linear(a).split(divisor);
  Range range = rest.range();
  if (auto only = onlyQuotient(range, divisor))
    return whole.term() + *only;
  auto divided = [&](int64_t bound) { return isOpen(bound) ? bound : floorDivide(bound, divisor); };
  return whole.term() + intern({.op = Op::quotient,
                                .value = divisor,
                                .operands = {rest.term()},
                                .range = {divided(range.low), divided(range.high)}});
}

Term remainder(Term a, int64_t divisor) {
  Linear given(a), congruent;
  congruent.constant = given.constant;
  for (auto [atom, factor] : given.parts) {
    bool vanishes = atom->op == Op::remainder && atom->value % divisor == 0;
    congruent.add(vanishes ? atom->operands[0] : atom, factor);
  }
  for (const Linear& form : {given, congruent.overflows ? given : congruent}) {
    given = form.split(divisor).second;
    if (auto only = onlyQuotient(given.range(), divisor))
      return given.term() - Term(*only) * divisor;
  }
  return intern({.op = Op::remainder,
                 .value = divisor,
                 .operands = {given.term()},
                 .range = {0, divisor - 1}});
}

static Term choiceWithin(Range range, Term condition, Term ifTrue, Term ifFalse) {
  if (condition.constant() || ifTrue == ifFalse)
    return condition.is(0) ? ifFalse : ifTrue;
  if (ifTrue->isTruth() && ifFalse->isTruth() && (ifTrue.constant() || ifFalse.constant()))
    return ifFalse.is(0)   ? condition && ifTrue
           : ifFalse.is(1) ? !condition || ifTrue
           : ifTrue.is(0)  ? !condition && ifFalse
                           : condition || ifFalse;
  return intern({.op = Op::choice, .operands = {condition, ifTrue, ifFalse}, .range = range});
}

Term choice(Term condition, Term ifTrue, Term ifFalse) {
  Range a = ifTrue->range, b = ifFalse->range;
  Range range{std::min(a.low, b.low), std::max(a.high, b.high)};
  // Minima and maxima, however they were written, have tighter ranges.
  if (condition->op == Op::atMostZero) {
    if (condition == (ifTrue <= ifFalse) || condition == (ifTrue < ifFalse))
      range.high = std::min(a.high, b.high);
    else if (condition == (ifFalse <= ifTrue) || condition == (ifFalse < ifTrue))
      range.low = std::max(a.low, b.low);
  }
  return choiceWithin(range, condition, ifTrue, ifFalse);
}

Term minimum(Term a, Term b) { return choice(a <= b, a, b); }
Term maximum(Term a, Term b) { return choice(b <= a, a, b); }

Term operator<=(Term a, Term b) {
  if (a.constant() && b.constant())
    return a->value <= b->value;
  Linear sum(a - b);
  Range range = sum.range();
  if (range.high <= 0 || range.low > 0)
    return range.high <= 0;
  if (auto simple = testOfTruth(sum, [](Wide value) { return value <= 0; }))
    return *simple;
  auto [whole, rest] = sum.split(sum.commonFactor());
  whole.constant += int(rest.constant != 0);
  return truth(Op::atMostZero, {whole.term()});
}

Term equal(Term a, Term b) {
  if (a.constant() && b.constant())
    return a == b;
  if (isChoiceOfConstants(a) && b.constant())
    return choice(a->operands[0], a->operands[1] == b, a->operands[2] == b);
  return isZero(Linear(a - b));
}

Term operator!(Term a) {
  switch (a->op) {
  case Op::constant:
    return a.is(0);
  case Op::negation:
    return a->operands[0];
  case Op::atMostZero:
    return 1 <= a->operands[0];
  default:
    return truth(Op::negation, {a});
  }
}

Terms conjunctsOf(Term condition) {
  return condition->op == Op::conjunction ? condition->operands
         : condition.is(1)                ? Terms()
                                          : Terms{condition};
}

Term allOf(llvm::ArrayRef<Term> conditions) {
  Terms all;
  for (Term condition : conditions) {
    if (condition.is(0))
      return 0;
    all.append(conjunctsOf(condition));
  }
  auto earlier = [](Term a, Term b) { return a->serial < b->serial; };
  llvm::sort(all, earlier);
  all.erase(llvm::unique(all), all.end());
  if (all.size() <= 1)
    return all.empty() ? Term(1) : all[0];
  auto holds = [&](Term part) { return std::binary_search(all.begin(), all.end(), part, earlier); };
  for (Term part : all)
    if (part->op == Op::negation && llvm::all_of(conjunctsOf(part->operands[0]), holds))
      return 0;
  return truth(Op::conjunction, all);
}

Term factorOut(llvm::MutableArrayRef<Term> conditions) {
  Terms common = conjunctsOf(conditions[0]);
  for (Term condition : conditions.drop_front())
    llvm::erase_if(common, [parts = conjunctsOf(condition)](Term part) {
      return !llvm::is_contained(parts, part);
    });
  if (common.empty())
    return 1;
  for (Term& condition : conditions) {
    Terms rest = conjunctsOf(condition);
    llvm::erase_if(rest, [&](Term part) { return llvm::is_contained(common, part); });
    condition = allOf(rest);
  }
  return allOf(common);
}

Term anyOf(llvm::ArrayRef<Term> conditions) {
  Terms rests(conditions);
  llvm::erase_if(rests, [](Term condition) { return condition.is(0); });
  if (rests.size() <= 1)
    return rests.empty() ? Term(0) : rests[0];
  Term common = factorOut(rests);
  if (rests.size() == 2 && rests[0] == !rests[1])
    return common;
  for (Term& rest : rests)
    rest = !rest;
  return common && !allOf(rests);
}

int64_t factorOf(Term term, Term atom) {
  for (auto part : Linear(term).parts)
    if (part.atom == atom)
      return part.factor;
  return 0;
}

} // namespace clscope::analysis
