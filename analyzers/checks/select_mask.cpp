#include "analyzers/checks/traps.h"

namespace clscope::analysis {
namespace {

using namespace clang;

/// Whether its lanes may be other than zero, but never have their top bit set.
bool lacksTopBit(const Expr* mask, const TrapScope& scope) {
  mask = scope.originOf(mask);
  if (const auto* cast = dyn_cast<ExplicitCastExpr>(mask))
    return lacksTopBit(cast->getSubExpr(), scope);
  if (const auto* literal = dyn_cast<CompoundLiteralExpr>(mask))
    return lacksTopBit(literal->getInitializer(), scope);
  if (const auto* lanes = dyn_cast<InitListExpr>(mask)) {
    auto isPositive = [&](const Expr* lane) { return lacksTopBit(lane, scope); };
    auto isZero = [&](const Expr* lane) {
      auto value = lane->getIntegerConstantExpr(scope.ast());
      return value && value->isZero();
    };
    return llvm::any_of(lanes->inits(), isPositive) &&
           llvm::all_of(lanes->inits(),
                        [&](const Expr* lane) { return isPositive(lane) || isZero(lane); });
  }
  if (mask->getType()->isIntegerType()) {
    if (auto value = mask->getIntegerConstantExpr(scope.ast()))
      return *value > 0 && *value < 128;
    // A bool is widened to all ones.
    if (isTruthValue(mask))
      return !mask->getType()->isBooleanType();
  }
  auto isVectorTruth = [&](const Expr* operand) {
    return operand->getType()->isVectorType() && isTruthValue(scope.originOf(operand));
  };
  if (const auto* unary = dyn_cast<UnaryOperator>(mask))
    return unary->getOpcode() == UO_Minus && isVectorTruth(unary->getSubExpr());
  if (const auto* binary = dyn_cast<BinaryOperator>(mask))
    return binary->getOpcode() == BO_And
               ? lacksTopBit(binary->getLHS(), scope) || lacksTopBit(binary->getRHS(), scope)
               : binary->getOpcode() == BO_Rem && lacksTopBit(binary->getRHS(), scope);
  StringRef builtin = builtinCalledBy(mask);
  return builtin.starts_with("convert_")
             ? lacksTopBit(cast<CallExpr>(mask)->getArg(0), scope)
             : builtin == "abs" && isVectorTruth(cast<CallExpr>(mask)->getArg(0));
}

void checkSelectMask(const Expr& expression, TrapScope& scope) {
  StringRef builtin = builtinCalledBy(&expression);
  const auto* ternary = dyn_cast<ConditionalOperator>(&expression);
  const auto* call = builtin.ends_with("select") ? cast<CallExpr>(&expression) : nullptr;
  const Expr* mask = ternary                           ? ternary->getCond()
                     : call && call->getNumArgs() == 3 ? call->getArg(2)
                                                       : nullptr;
  if (!mask)
    return;
  if (builtin == "bitselect") {
    const Expr* origin = scope.originOf(mask)->IgnoreParenCasts();
    if (!mask->getType()->isVectorType() && isTruthValue(origin))
      scope.report("select-mask", mask->getBeginLoc(),
                   "a scalar comparison gives 1, so `bitselect` takes only the lowest bit from its "
                   "second argument; use `select`");
  } else if (mask->getType()->isVectorType() && lacksTopBit(mask, scope)) {
    scope.report("select-mask", mask->getBeginLoc(),
                 "a vector selection tests the top bit of each lane, which this mask never sets; "
                 "compare it with `!= 0`");
  }
}

const Trap selectMask(checkSelectMask);

} // namespace
} // namespace clscope::analysis
