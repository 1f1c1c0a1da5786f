#include "analyzers/checks/traps.h"

namespace clscope::analysis {
namespace {

using namespace clang;

/// Whether it is plainly too small for a product with it to reach 2^31 in practice.
bool isSmall(const Expr* factor, const TrapScope& scope) {
  factor = scope.originOf(factor);
  if (const auto* cast = dyn_cast<ExplicitCastExpr>(factor))
    return isSmall(cast->getSubExpr(), scope);
  if (!factor->getType()->isIntegerType())
    return false;
  if (auto value = factor->getIntegerConstantExpr(scope.ast()))
    return value->abs().ult(1024);
  StringRef builtin = builtinCalledBy(factor);
  return scope.ast().getTypeSize(factor->getType()) < 32 || builtin.starts_with("get_local_") ||
         isTruthValue(factor);
}

const BinaryOperator* largeProductIn(const Expr* expression, const TrapScope& scope) {
  const auto* operation = dyn_cast<BinaryOperator>(expression->IgnoreParenImpCasts());
  if (!operation || (operation->getOpcode() != BO_Mul && !operation->isAdditiveOp()))
    return nullptr;
  if (operation->getOpcode() == BO_Mul && !isSmall(operation->getLHS(), scope) &&
      !isSmall(operation->getRHS(), scope))
    return operation->isIntegerConstantExpr(scope.ast()) ? nullptr : operation;
  const BinaryOperator* left = largeProductIn(operation->getLHS(), scope);
  return left ? left : largeProductIn(operation->getRHS(), scope);
}

void checkLateWidening(const Expr& expression, TrapScope& scope) {
  const auto* widening = dyn_cast<CastExpr>(&expression);
  if (!widening || widening->getCastKind() != CK_IntegralCast ||
      scope.ast().getTypeSize(widening->getType()) != 64 ||
      scope.ast().getTypeSize(widening->getSubExpr()->getType()) != 32)
    return;
  const BinaryOperator* product = largeProductIn(widening->getSubExpr(), scope);
  if (!product)
    return;
  // The author asked for 64 bits only with a cast, or by keeping the result in them.
  const Stmt* user = scope.parentOf(expression);
  const auto* assignment = dyn_cast_or_null<BinaryOperator>(user);
  if (!isa<ExplicitCastExpr>(widening) && !isa_and_nonnull<DeclStmt, ReturnStmt>(user) &&
      !(assignment && assignment->isAssignmentOp()))
    return;
  std::string type = product->getType()->isSignedIntegerType() ? "long" : "ulong";
  Finding& finding =
      scope.report("late-widening", product->getOperatorLoc(),
                   "this product is taken in 32 bits, and can overflow before it is widened to 64");
  scope.offerFix(finding, "Widen the first factor", product->getBeginLoc(), 0, "(" + type + ")");
}

const Trap lateWidening(checkLateWidening);

} // namespace
} // namespace clscope::analysis
