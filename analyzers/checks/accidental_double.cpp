#include "analyzers/checks/traps.h"

#include <clang/Lex/Lexer.h>

namespace clscope::analysis {
namespace {

using namespace clang;

bool isDouble(QualType type) { return type->isSpecificBuiltinType(BuiltinType::Double); }

/// Collects the literals that make the expression a double. False if anything else does.
bool isDoubleByLiterals(const Expr* expression, SmallVector<const FloatingLiteral*>& literals) {
  expression = expression->IgnoreParenImpCasts();
  if (!isDouble(expression->getType()))
    return true;
  if (const auto* literal = dyn_cast<FloatingLiteral>(expression)) {
    literals.push_back(literal);
    return true;
  }
  if (!isa<BinaryOperator, UnaryOperator, ConditionalOperator>(expression) &&
      builtinCalledBy(expression).empty())
    return false;
  return !expression->isLValue() && llvm::all_of(expression->children(), [&](const Stmt* operand) {
    return isDoubleByLiterals(cast<Expr>(operand), literals);
  });
}

bool isDoubleArithmetic(const Stmt* statement) {
  const auto* operation = dyn_cast_or_null<BinaryOperator>(statement);
  if (operation)
    return operation->getOpcode() != BO_Assign && !operation->isCommaOp() &&
           !operation->isLogicalOp() && isDouble(operation->getRHS()->getType());
  const auto* call = dyn_cast_or_null<CallExpr>(statement);
  return call && isDouble(call->getType()) && !builtinCalledBy(call).empty();
}

void checkAccidentalDouble(const Expr& expression, TrapScope& scope) {
  if (!isDoubleArithmetic(&expression))
    return;
  // Only the outermost operation is reported, and only if nothing keeps its result as a double.
  if (isDouble(expression.getType())) {
    const Stmt* user = scope.parentOf(expression);
    while (isa_and_nonnull<UnaryOperator, ConditionalOperator>(user) &&
           isDouble(cast<Expr>(user)->getType()))
      user = scope.parentOf(*user);
    auto narrows = [&](const Stmt& statement) {
      const auto* narrowing = dyn_cast<CastExpr>(&statement);
      return narrowing && !isDouble(narrowing->getType()) &&
             isDouble(narrowing->getSubExpr()->getType()) &&
             (narrowing == user || scope.parentOf(*narrowing) == user);
    };
    if (isDoubleArithmetic(user) || !scope.anywhere(narrows))
      return;
  }
  SmallVector<const FloatingLiteral*> literals;
  auto byLiterals = [&](const Stmt* operand) {
    return isDoubleByLiterals(cast<Expr>(operand), literals);
  };
  if (!llvm::all_of(expression.children(), byLiterals) || literals.empty() ||
      expression.isEvaluatable(scope.ast()))
    return;

  Finding& finding =
      scope.report("accidental-double", literals[0]->getLocation(),
                   "a literal without `f` is a double, so this is computed in double precision");
  finding.severity = Severity::hint;
  for (const FloatingLiteral* literal : literals)
    scope.offerFix(finding, "Add the suffix f",
                   literal->getLocation().isMacroID()
                       ? SourceLocation()
                       : Lexer::getLocForEndOfToken(literal->getLocation(), 0,
                                                    scope.ast().getSourceManager(),
                                                    scope.ast().getLangOpts()),
                   0, "f");
  for (; finding.fixes.size() > 1; finding.fixes.pop_back())
    finding.fixes[0].replacements.push_back(finding.fixes.back().replacements[0]);
}

const Trap accidentalDouble(checkAccidentalDouble);

} // namespace
} // namespace clscope::analysis
