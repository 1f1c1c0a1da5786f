#include "analyzers/checks/traps.h"

namespace clscope::analysis {
namespace {

using namespace clang;

bool isVectorTruth(const Expr* expression, const TrapScope& scope) {
  if (!expression->getType()->isVectorType())
    return false;
  expression = scope.originOf(expression);
  if (builtinCalledBy(expression).starts_with("convert_"))
    return isVectorTruth(cast<CallExpr>(expression)->getArg(0), scope);
  return expression->getType()->isVectorType() && isTruthValue(expression);
}

std::optional<int64_t> splatOf(const Expr* expression, const ASTContext& ast) {
  const Expr* scalar = expression->IgnoreParenCasts();
  auto value =
      scalar->getType()->isIntegerType() ? scalar->getIntegerConstantExpr(ast) : std::nullopt;
  return value ? std::optional(value->getExtValue()) : std::nullopt;
}

/// Negating or subtracting a sum of truths, or taking its magnitude, shows that the author knows.
bool correctsSign(const Stmt* user, const Stmt& used) {
  auto isUsed = [&](const Expr* operand) {
    const auto* lanes = dyn_cast<ExtVectorElementExpr>(operand->IgnoreParenImpCasts());
    const ValueDecl* variable = variableNamedBy(lanes ? lanes->getBase() : operand);
    return operand->IgnoreParenImpCasts() == &used ||
           (variable && variable == variableNamedBy(&used));
  };
  if (const auto* unary = dyn_cast_or_null<UnaryOperator>(user))
    return unary->getOpcode() == UO_Minus && isUsed(unary->getSubExpr());
  if (const auto* binary = dyn_cast_or_null<BinaryOperator>(user))
    return (binary->getOpcode() == BO_Sub || binary->getOpcode() == BO_SubAssign) &&
           isUsed(binary->getRHS());
  const auto* call = dyn_cast_or_null<CallExpr>(user);
  return call && builtinCalledBy(call).ends_with("abs") && isUsed(call->getArg(0));
}

bool isSignCorrected(const BinaryOperator& operation, TrapScope& scope) {
  const Stmt* result = &operation;
  for (const BinaryOperator* outer = &operation; outer && !outer->isAssignmentOp();
       outer = dyn_cast_or_null<BinaryOperator>(scope.parentOf(*outer))) {
    if (correctsSign(scope.parentOf(*outer), *outer))
      return true;
    const auto* assignment = dyn_cast_or_null<BinaryOperator>(scope.parentOf(*outer));
    if (assignment && assignment->isAssignmentOp())
      result = assignment->getLHS();
  }
  if (operation.isAssignmentOp())
    result = operation.getLHS();
  return scope.anywhere([&](const Stmt& user) { return correctsSign(&user, *result); });
}

void checkVectorTrue(const Expr& expression, TrapScope& scope) {
  const auto* operation = dyn_cast<BinaryOperator>(&expression);
  if (!operation || !operation->getType()->isVectorType())
    return;
  BinaryOperatorKind kind = operation->getOpcode();
  bool counts = llvm::is_contained({BO_Add, BO_AddAssign, BO_Mul, BO_MulAssign}, kind);
  if (!counts && !operation->isEqualityOp())
    return;
  for (auto [truth, other] : {std::pair(operation->getRHS(), operation->getLHS()),
                              std::pair(operation->getLHS(), operation->getRHS())}) {
    if (!isVectorTruth(truth, scope))
      continue;
    auto constant = splatOf(other, scope.ast());
    // `truth + 1` is a way to write "not", and `truth * -1` to get 1.
    bool isIdiom = constant && (kind == BO_Add ? *constant == 1 : *constant < 0);
    if (counts ? isIdiom || isSignCorrected(*operation, scope) : constant != 1)
      return;
    const char* effect = !counts ? "it never equals 1"
                         : kind == BO_Add || kind == BO_AddAssign
                             ? "adding it counts down"
                             : "multiplying by it flips the sign";
    Finding& finding =
        scope.report("vector-true", operation->getOperatorLoc(),
                     fmt::format("a vector comparison gives -1 in each true lane, so {}", effect));
    if (truth == operation->getRHS() && (kind == BO_Add || kind == BO_AddAssign) &&
        !isVectorTruth(other, scope))
      scope.offerFix(finding, "Subtract it, to count up", operation->getOperatorLoc(), 1, "-");
    return;
  }
}

const Trap vectorTrue(checkVectorTrue);

} // namespace
} // namespace clscope::analysis
