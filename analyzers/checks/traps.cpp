#include "analyzers/checks/traps.h"

#include "analyzers/frontend/diagnostics.h"

namespace clscope::analysis {
namespace {

using namespace clang;

auto& traps() {
  static std::vector<void (*)(const Expr&, TrapScope&)> all;
  return all;
}

void checkFunctionsIn(const DeclContext& declarations, std::vector<Finding>& findings) {
  for (const Decl* declaration : declarations.decls()) {
    const auto* function = dyn_cast<FunctionDecl>(declaration);
    if (isa<NamespaceDecl, RecordDecl, LinkageSpecDecl>(declaration))
      checkFunctionsIn(*cast<DeclContext>(declaration), findings);
    if (!function || !function->doesThisDeclarationHaveABody() || function->isDependentContext())
      continue;
    TrapScope scope(*function, findings);
    scope.anywhere([&](const Stmt& statement) {
      if (const auto* expression = dyn_cast<Expr>(&statement))
        for (auto check : traps())
          check(*expression, scope);
      return false;
    });
  }
}

} // namespace

Trap::Trap(void (*check)(const Expr&, TrapScope&)) { traps().push_back(check); }

std::vector<Finding> findTraps(const ASTContext& context) {
  std::vector<Finding> findings;
  checkFunctionsIn(*context.getTranslationUnitDecl(), findings);
  return findings;
}

TrapScope::TrapScope(const FunctionDecl& function, std::vector<Finding>& findings)
    : function_(function), findings_(findings) {}

bool TrapScope::anywhere(llvm::function_ref<bool(const Stmt&)> test) const {
  for (SmallVector<const Stmt*> pending{function_.getBody()}; !pending.empty();) {
    const Stmt* statement = pending.pop_back_val();
    if (!statement)
      continue;
    if (test(*statement))
      return true;
    llvm::append_range(pending, statement->children());
  }
  return false;
}

const Stmt* TrapScope::parentOf(const Stmt& statement) {
  if (!parents_)
    parents_.emplace(function_.getBody());
  const Stmt* parent = parents_->getParent(&statement);
  return isa_and_nonnull<ParenExpr, ImplicitCastExpr>(parent) ? parentOf(*parent) : parent;
}

const Expr* TrapScope::originOf(const Expr* expression) const {
  for (int hops = 0; hops < 4; ++hops) {
    expression = expression->IgnoreParenImpCasts();
    const auto* variable = dyn_cast_or_null<VarDecl>(variableNamedBy(expression));
    // In `int4 a = a & 1;`, following `a` would never end.
    if (!variable || !variable->hasInit() ||
        !ast().getSourceManager().isBeforeInTranslationUnit(variable->getEndLoc(),
                                                            expression->getBeginLoc()))
      break;
    auto changesIt = [&](const Stmt& statement) {
      const auto* binary = dyn_cast<BinaryOperator>(&statement);
      const auto* unary = dyn_cast<UnaryOperator>(&statement);
      const Expr* target =
          binary && binary->isAssignmentOp() ? binary->getLHS()
          : unary && (unary->isIncrementDecrementOp() || unary->getOpcode() == UO_AddrOf)
              ? unary->getSubExpr()
              : nullptr;
      const auto* lanes = dyn_cast_or_null<ExtVectorElementExpr>(target);
      return variableNamedBy(lanes ? lanes->getBase() : target) == variable;
    };
    if (!variable->getType().isConstQualified() && anywhere(changesIt))
      break;
    expression = variable->getInit();
  }
  return expression->IgnoreParenImpCasts();
}

Finding& TrapScope::report(const char* rule, SourceLocation where, std::string message) {
  return findings_.emplace_back(Finding{locate(ast().getSourceManager(), where), rule,
                                        Severity::warning, std::move(message)});
}

void TrapScope::offerFix(Finding& finding, std::string title, SourceLocation where, uint32_t length,
                         std::string text) const {
  if (where.isInvalid() || where.isMacroID())
    return;
  Location start = locate(ast().getSourceManager(), where);
  finding.fixes.push_back(
      {std::move(title), {{start, start.line, start.column + length, std::move(text)}}});
}

StringRef builtinCalledBy(const Expr* expression) {
  const auto* call = dyn_cast<CallExpr>(expression);
  const FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
  return callee && callee->getIdentifier() && !callee->hasBody() && call->getNumArgs() > 0
             ? callee->getName()
             : "";
}

const ValueDecl* variableNamedBy(const Stmt* statement) {
  const auto* expression = dyn_cast_or_null<Expr>(statement);
  const auto* name =
      expression ? dyn_cast<DeclRefExpr>(expression->IgnoreParenImpCasts()) : nullptr;
  return name ? name->getDecl() : nullptr;
}

bool isTruthValue(const Expr* expression) {
  if (const auto* binary = dyn_cast<BinaryOperator>(expression))
    return binary->isComparisonOp() || binary->isLogicalOp() ||
           (binary->isBitwiseOp() && isTruthValue(binary->getLHS()->IgnoreParenImpCasts()) &&
            isTruthValue(binary->getRHS()->IgnoreParenImpCasts()));
  if (const auto* unary = dyn_cast<UnaryOperator>(expression))
    return unary->getOpcode() == UO_LNot;
  static constexpr StringRef relations[] = {
      "isequal",     "isnotequal",    "isgreater",   "isgreaterequal", "isless",
      "islessequal", "islessgreater", "isfinite",    "isinf",          "isnan",
      "isnormal",    "isordered",     "isunordered", "signbit"};
  return llvm::is_contained(relations, builtinCalledBy(expression));
}

} // namespace clscope::analysis
