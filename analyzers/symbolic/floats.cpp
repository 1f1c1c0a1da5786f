#include "analyzers/symbolic/floats.h"

#include <bit>
#include <cmath>
#include <numeric>

namespace clscope::analysis {
namespace {

using llvm::CmpInst;
using llvm::Instruction;

/// Functions from this name downwards are arithmetic, by opcode.
constexpr int64_t arithmetic = -100;
constexpr int64_t mostCases = 4096;
constexpr size_t mostSteps = 256;

std::optional<double> constantOf(Term real) {
  if (real->op != Op::function || (real->value != wholeFloat && real->value != floatBits) ||
      !real->operands[0].constant())
    return std::nullopt;
  int64_t value = real->operands[0]->value;
  double number = real->value == wholeFloat ? double(value) : std::bit_cast<double>(value);
  return std::isnan(number) ? std::nullopt : std::optional(number);
}

bool isWhole(Term real) { return real->op == Op::function && real->value == wholeFloat; }

/// The value of float arithmetic, given the one whole number in it that varies.
std::optional<double> evaluated(Term real, int64_t number) {
  if (auto constant = constantOf(real); constant || isWhole(real))
    return constant.value_or(number);
  if (real->op != Op::function || real->value > arithmetic)
    return std::nullopt;
  auto a = evaluated(real->operands[0], number), b = a ? evaluated(real->operands[1], number) : a;
  if (!b)
    return std::nullopt;
  auto opcode = arithmetic - real->value;
  double exact = opcode == Instruction::FAdd   ? *a + *b
                 : opcode == Instruction::FSub ? *a - *b
                 : opcode == Instruction::FMul ? *a * *b
                                               : *a / *b;
  double rounded = real->operands[2].is(32) ? float(exact) : exact;
  return std::abs(rounded) < 1e15 ? std::optional(rounded) : std::nullopt;
}

/// Where floats come from one whole number of few values, such as an ID or a range fill, gives
/// `result` of them as a step function of that number.
std::optional<Term> tabulated(Term a, Term b, llvm::function_ref<int64_t(double, double)> result) {
  if (a.has(onData | onArgument | onTrial) || b.has(onData | onArgument | onTrial))
    return std::nullopt;
  Terms numbers;
  // Evaluation repeats what is shared, so it is for small expressions only.
  size_t size = 0;
  std::function<void(Term)> survey = [&](Term term) {
    if (isWhole(term) && !constantOf(term) && !llvm::is_contained(numbers, term->operands[0]))
      numbers.push_back(term->operands[0]);
    else if (term->op == Op::function && term->value <= arithmetic && ++size <= 32)
      llvm::for_each(term->operands, survey);
  };
  survey(a);
  survey(b);
  Term number = numbers.empty() ? 0 : numbers[0];
  if (numbers.size() > 1 || size > 32 || number->range.high - number->range.low >= mostCases)
    return std::nullopt;
  Terms rises;
  int64_t last = 0;
  for (int64_t value = number->range.low; value <= number->range.high; ++value) {
    auto x = evaluated(a, value), y = evaluated(b, value);
    if (!x || !y || rises.size() > mostSteps)
      return std::nullopt;
    if (int64_t now = result(*x, *y); now != last) {
      rises.push_back((value <= number) * (now - last));
      last = now;
    }
  }
  return std::accumulate(rises.begin(), rises.end(), Term(0));
}

Term floatLess(Term a, Term b) {
  auto x = constantOf(a), y = constantOf(b);
  auto bounded = [](double value) { return int64_t(std::clamp(value, -1e15, 1e15)); };
  if (x && y)
    return *x < *y;
  if (isWhole(a) && isWhole(b))
    return a->operands[0] < b->operands[0];
  if (isWhole(a) && y)
    return a->operands[0] < bounded(std::ceil(*y));
  if (x && isWhole(b))
    return bounded(std::floor(*x)) < b->operands[0];
  auto isLess = tabulated(a, b, std::less());
  return isLess ? 0 < *isLess : derived(floatOrder, {a, b}, {0, 1});
}

} // namespace

Term floatConstant(double value) {
  if (std::abs(value) < 1e15 && value == std::floor(value))
    return function(wholeFloat, {int64_t(value)}, {}, 0);
  return function(floatBits, {std::bit_cast<int64_t>(value)}, {}, 0);
}

Term floatOf(Term integer) {
  constexpr int64_t exactUpTo = 1 << 24;
  bool isExact = integer->range.low >= -exactUpTo && integer->range.high <= exactUpTo;
  return isExact ? function(wholeFloat, {integer}, {}, 0) : derived(overflowed, {integer, 1}, {});
}

std::optional<Term> integerOf(Term real) {
  if (isWhole(real))
    return real->operands[0];
  return tabulated(real, floatConstant(0),
                   [](double value, double) { return int64_t(std::clamp(value, -1e15, 1e15)); });
}

std::optional<Term> floatOperation(unsigned opcode, Term a, Term b, unsigned bits) {
  if (!llvm::is_contained(
          {Instruction::FAdd, Instruction::FSub, Instruction::FMul, Instruction::FDiv}, opcode) ||
      bits < 32)
    return std::nullopt;
  Term result = derived(arithmetic - opcode, {a, b, int(bits)}, {});
  auto value = constantOf(a) && constantOf(b) ? evaluated(result, 0) : std::nullopt;
  return value ? floatConstant(*value) : result;
}

Term compareFloats(CmpInst::Predicate predicate, Term a, Term b) {
  if (a == b)
    return derived(floatOrder, {a, b, int(predicate)}, {0, 1});
  Term less = floatLess(a, b), greater = floatLess(b, a);
  switch (CmpInst::getOrderedPredicate(predicate)) {
  case CmpInst::FCMP_OLT:
    return less;
  case CmpInst::FCMP_OGE:
    return !less;
  case CmpInst::FCMP_OGT:
    return greater;
  case CmpInst::FCMP_OLE:
    return !greater;
  case CmpInst::FCMP_OEQ:
    return !less && !greater;
  default:
    return less || greater;
  }
}

} // namespace clscope::analysis
