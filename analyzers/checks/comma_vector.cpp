#include "analyzers/checks/traps.h"

namespace clscope::analysis {
namespace {

using namespace clang;

void checkCommaVector(const Expr& expression, TrapScope& scope) {
  const auto* splat = dyn_cast<CastExpr>(&expression);
  if (!splat || splat->getCastKind() != CK_VectorSplat)
    return;
  unsigned count = 1;
  for (const auto* list = dyn_cast<BinaryOperator>(splat->getSubExpr()->IgnoreParenCasts());
       list && list->isCommaOp();
       list = dyn_cast<BinaryOperator>(list->getLHS()->IgnoreImpCasts())) {
    const auto* left = dyn_cast<BinaryOperator>(list->getLHS());
    bool isDeliberate = !(left && left->isCommaOp()) && list->getLHS()->getType()->isVoidType();
    if (isDeliberate || list->getLHS()->HasSideEffects(scope.ast()))
      return;
    ++count;
  }
  if (count == 1)
    return;
  const auto* vector = splat->getType()->castAs<VectorType>();
  std::string element = vector->getElementType().getCanonicalType().getAsString();
  if (element.starts_with("unsigned "))
    element.replace(0, 9, "u");
  std::string type = element + std::to_string(vector->getNumElements());
  const Expr* written = splat->getSubExpr()->IgnoreImpCasts();
  Finding& finding = scope.report("comma-vector", written->getBeginLoc(),
                                  fmt::format("this is a comma expression, not a vector: every "
                                              "lane of the {} gets the last of its {} values",
                                              type, count));
  if (isa<ImplicitCastExpr>(splat) && isa<ParenExpr>(written) && count == vector->getNumElements())
    scope.offerFix(finding, fmt::format("Make it a {} literal", type), written->getBeginLoc(), 0,
                   "(" + type + ")");
}

const Trap commaVector(checkCommaVector);

} // namespace
} // namespace clscope::analysis
