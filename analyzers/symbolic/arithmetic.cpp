#include "analyzers/symbolic/arithmetic.h"

#include <bit>

namespace clscope::analysis {
namespace {

using llvm::CmpInst;
using llvm::Instruction;

constexpr unsigned unmodelledTraits = onArgument | onData | onOpaque | onTrial;

Term signExtended(uint64_t value, unsigned bits) { return llvm::SignExtend64(value, bits); }

Term masked(Term value, int64_t mask) {
  if (mask < 0)
    return value - masked(value, ~mask);
  Term total = 0;
  for (auto rest = uint64_t(mask); rest != 0;) {
    int first = std::countr_zero(rest), length = std::countr_one(rest >> first);
    if (first + length > 62)
      return derived(overflowed, {value, mask}, {0, mask});
    total = total + remainder(quotient(value, 1L << first), 1L << length) * (1L << first);
    rest &= ~0UL << (first + length);
  }
  return total;
}

/// The number of low bits that are certainly zero.
int trailingZeros(Term term) {
  if (term->op != Op::sum)
    return 0;
  uint64_t bits = term->value;
  for (int64_t factor : term->factors)
    bits |= factor;
  return std::countr_zero(bits);
}

std::optional<Term> bitwiseAnd(Term a, Term b) {
  for (auto [x, y] : {std::pair(a, b), std::pair(b, a)}) {
    if (auto mask = y.constant())
      return x.constant() ? Term(x->value & *mask) : masked(x, *mask);
    if (x->range.low >= 0 && std::bit_width(uint64_t(x->range.high)) <= trailingZeros(y))
      return 0;
  }
  if (a->isTruth() && b->isTruth())
    return a && b;
  for (auto [x, y] : {std::pair(a, b), std::pair(b, a)}) {
    if (x->range.low == -1 && x->range.high == 0)
      return choice(x < 0, y, 0);
    if (x->range.low < 0 || x->range.high >= 1024 || x.has(unmodelledTraits) ||
        y.has(unmodelledTraits))
      continue;
    Term total = 0;
    for (int64_t bit = 1; bit <= x->range.high; bit *= 2)
      total = total + choice(equal(masked(x, bit), 0), 0, masked(y, bit));
    return total;
  }
  return std::nullopt;
}

Term divided(Term a, Term b, bool wantsRemainder) {
  if (auto divisor = b.constant(); divisor > 0) {
    auto part = [&](Term x) {
      return wantsRemainder ? remainder(x, *divisor) : quotient(x, *divisor);
    };
    Term isNatural = 0 <= a;
    return isNatural.is(1) ? part(a) : choice(isNatural, part(a), 0 - part(0 - a));
  }
  Range range;
  if (a->range.low >= 0 && b->range.low >= 0)
    range = {0, wantsRemainder ? std::min(a->range.high, std::max<int64_t>(b->range.high - 1, 0))
                               : a->range.high};
  return derived(nonlinearDivision, {a, b, wantsRemainder}, range);
}

Term shifted(unsigned opcode, Term a, Term count, unsigned bits) {
  auto by = [&](int64_t places) {
    if (places > 62 || (opcode == Instruction::LShr && bits == 64 && a->range.low < 0))
      return derived(overflowed, {a, places, int(opcode)},
                     {opcode == Instruction::LShr && places > 0 ? 0 : INT64_MIN});
    return wrapped(opcode == Instruction::Shl    ? a * (1L << places)
                   : opcode == Instruction::AShr ? quotient(a, 1L << places)
                                                 : quotient(asUnsigned(a, bits), 1L << places),
                   bits);
  };
  Range counts = count->range;
  if (counts.low < 0 || counts.high >= bits || count.has(unmodelledTraits) ||
      (a.has(onArgument) && !count.constant()))
    return derived(variableShift, {a, count, int(opcode)}, Range::ofBits(bits));
  Term result = by(counts.high);
  for (int64_t places = counts.high - 1; places >= counts.low; --places)
    result = choice(count <= places, by(places), result);
  return result;
}

std::optional<Term> folded(unsigned opcode, uint64_t a, uint64_t b, unsigned bits) {
  switch (opcode) {
  case Instruction::Add:
    return signExtended(a + b, bits);
  case Instruction::Sub:
    return signExtended(a - b, bits);
  case Instruction::Mul:
    return signExtended(a * b, bits);
  case Instruction::Shl:
    return signExtended(a << (b % 64), bits);
  default:
    return std::nullopt;
  }
}

} // namespace

Range rangeOf(const llvm::Type* type) {
  return type->isIntOrIntVectorTy() ? Range::ofBits(type->getScalarSizeInBits()) : Range();
}

Term wrapped(Term value, unsigned bits) {
  Range fits = Range::ofBits(bits);
  // 64-bit indices are taken not to overflow. A trial looks only for the steps of counters.
  if (value.has(onTrial) || (value->range.low >= fits.low && value->range.high <= fits.high))
    return value;
  if (bits > 62)
    return derived(overflowed, {value}, fits);
  return remainder(value - fits.low, 1L << bits) + fits.low;
}

Term asUnsigned(Term value, unsigned bits) {
  if (value.has(onTrial) || (value->range.low >= 0 && bits > 62))
    return value;
  if (bits > 62)
    return choice(0 <= value, value, derived(overflowed, {value, 0}, {1L << 62}));
  return remainder(value, 1L << bits);
}

std::optional<Term> integerOperation(unsigned opcode, Term a, Term b, unsigned bits, bool mayWrap) {
  if (bits > 64)
    return std::nullopt;
  if (bits > 1 && a.constant() && b.constant())
    if (auto value = folded(opcode, a->value, b->value, bits))
      return value;
  auto fitted = [&](Term value) { return mayWrap ? wrapped(value, bits) : value; };
  switch (opcode) {
  case Instruction::Add:
    return fitted(a + b);
  case Instruction::Sub:
    return fitted(a - b);
  case Instruction::Mul:
    return fitted(a * b);
  case Instruction::SDiv:
  case Instruction::SRem:
    return divided(a, b, opcode == Instruction::SRem);
  case Instruction::UDiv:
  case Instruction::URem: {
    // A negative 64-bit dividend, as in (id - 1) % 64, keeps its residues modulo powers of two.
    if (opcode == Instruction::URem && b.constant() > 0 && llvm::isPowerOf2_64(b->value))
      return remainder(a, b->value);
    return wrapped(divided(asUnsigned(a, bits), asUnsigned(b, bits), opcode == Instruction::URem),
                   bits);
  }
  case Instruction::Shl:
  case Instruction::LShr:
  case Instruction::AShr:
    return shifted(opcode, a, b, bits);
  case Instruction::And:
    return bitwiseAnd(a, b);
  case Instruction::Or:
  case Instruction::Xor:
    if (a->isTruth() && b->isTruth())
      return opcode == Instruction::Or ? a || b : b.is(1) ? !a : !equal(a, b);
    if (a.constant() && b.constant())
      return opcode == Instruction::Or ? a->value | b->value : a->value ^ b->value;
    if (auto both = bitwiseAnd(a, b))
      return a + b - *both * (opcode == Instruction::Or ? 1 : 2);
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

Term compareIntegers(CmpInst::Predicate predicate, Term a, Term b) {
  if (CmpInst::isEquality(predicate))
    return predicate == CmpInst::ICMP_EQ ? equal(a, b) : !equal(a, b);
  if (llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isGE(predicate))
    return compareIntegers(CmpInst::getSwappedPredicate(predicate), b, a);
  Term holds = llvm::ICmpInst::isLT(predicate) ? a < b : a <= b;
  if (CmpInst::isSigned(predicate) || a.has(onTrial) || b.has(onTrial))
    return holds;
  return choice(b < 0, 0 <= a || holds, 0 <= a && holds);
}

} // namespace clscope::analysis
