#include "analyzers/instrument/probes/probes.h"

namespace clscope::instrument {
namespace {

/// A test of `value`, true if it holds for any lane.
std::string inAnyLane(QualType type, const char* test) {
  return type->isVectorType() ? fmt::format("any({})", test) : test;
}

/// Passes the expression through a function, whose `body` sees it as `value`.
void pass(Rewriter& rewriter, const Expr* expression, uint32_t site, const std::string& body) {
  std::string function = rewriter.addFunction(fmt::format(
      "{0} $(__private _cs_State* _cs, uint site, {0} value) {{\n  {1}\n  return value;\n}}",
      spell(expression->getType()), body));
  rewriter.wrap(expression, fmt::format("{}(_cs, {}, (", function, site), "))");
}

bool computesFloat(const Kernel& kernel, const Stmt* node) {
  const auto* expression = dyn_cast<Expr>(node);
  if (!expression || !expression->getType()->hasFloatingRepresentation() ||
      expression->isEvaluatable(kernel.ast))
    return false;
  if (const auto* binary = dyn_cast<BinaryOperator>(node))
    return binary->isAdditiveOp() || binary->isMultiplicativeOp() ||
           binary->isCompoundAssignmentOp();
  const auto* call = dyn_cast<CallExpr>(node);
  return call && !helperOf(call) && call->getNumArgs() > 0 &&
         call->getArg(0)->getType()->hasFloatingRepresentation();
}

} // namespace

void addDivisionProbe(Rewriter& rewriter) {
  rewriter.kernel.forEach<BinaryOperator>([&](const BinaryOperator* division) {
    const Expr* divisor = division->getRHS();
    if (!llvm::is_contained({BO_Div, BO_Rem, BO_DivAssign, BO_RemAssign}, division->getOpcode()) ||
        !divisor->getType()->hasIntegerRepresentation() ||
        !division->getLHS()->getType()->hasIntegerRepresentation() ||
        rewriter.kernel.constantOf(divisor->IgnoreImpCasts()).value_or(0) != 0)
      return;
    std::string type = spell(divisor->getType());
    pass(rewriter, divisor, rewriter.siteOf(division),
         fmt::format("if ({0}) {{ {1}; value = value == ({2})0 ? ({2})1 : value; }}",
                     inAnyLane(divisor->getType(), fmt::format("value == ({})0", type).c_str()),
                     faultCall(Fault::division), type));
  });
}

void addNanProbe(Rewriter& rewriter) {
  // Only an operation that makes a NaN or an infinity is reported, not those that pass one on.
  const Kernel& kernel = rewriter.kernel;
  rewriter.addState("uint", "inherited", "0");
  llvm::DenseSet<const Stmt*> statements;
  kernel.forEach<Expr>([&](const Expr* operation) {
    if (!computesFloat(kernel, operation))
      return;
    const char* notFinite = "!isfinite(value)";
    for (const Stmt* child : evaluatedChildren(operation)) {
      const auto* operand = cast<Expr>(child);
      if (!operand->getType()->hasFloatingRepresentation() || computesFloat(kernel, operand))
        continue;
      std::string inherit =
          fmt::format("if ({}) _cs->inherited = 1;", inAnyLane(operand->getType(), notFinite));
      if (!operand->isGLValue()) {
        pass(rewriter, operand, 0, inherit);
      } else if (!operand->HasSideEffects(kernel.ast)) {
        // The left side of a compound assignment must stay an lvalue, so it is read once more.
        std::string look =
            rewriter.addFunction(fmt::format("void $(__private _cs_State* _cs, {} value) {{ {} }}",
                                             spell(operand->getType()), inherit));
        rewriter.replace(operation, [=, &rewriter] {
          const auto* assignment = cast<BinaryOperator>(operation);
          return fmt::format("({0}(_cs, {1}), {1} {2} {3})", look, rewriter.textOf(operand),
                             assignment->getOpcodeStr().str(),
                             rewriter.textOf(assignment->getRHS()));
        });
      }
    }
    pass(rewriter, operation, rewriter.siteOf(operation),
         fmt::format("if ({} && !_cs->inherited++) {};", inAnyLane(operation->getType(), notFinite),
                     faultCall(Fault::nan)));
    const Stmt* statement = operation;
    while (!kernel.isStatement(statement))
      statement = kernel.parentOf(statement);
    if (statements.insert(statement).second)
      rewriter.surround(statement, "_cs->inherited = 0;");
  });
}

} // namespace clscope::instrument
