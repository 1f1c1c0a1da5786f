#include "analyzers/instrument/kernel.h"

#include "protocol/failure.h"

namespace clscope::instrument {

llvm::SmallVector<const Stmt*, 4> evaluatedChildren(const Stmt* node) {
  llvm::SmallVector<const Stmt*, 4> children;
  if (const auto* declarations = dyn_cast<DeclStmt>(node)) {
    for (const Decl* declaration : declarations->decls())
      if (const auto* variable = dyn_cast<VarDecl>(declaration);
          variable && variable->hasLocalStorage() && variable->hasInit())
        children.push_back(variable->getInit());
  } else if (!isa<UnaryExprOrTypeTraitExpr, ConstantExpr, AsmStmt>(node)) {
    for (const Stmt* child : node->children()) {
      // Nested lists may be implicit, and then have no text of their own.
      if (isa_and_nonnull<InitListExpr>(child) && isa<InitListExpr>(node))
        children.append(evaluatedChildren(child));
      else if (child && !isa<ImplicitValueInitExpr, OpaqueValueExpr>(child))
        children.push_back(child);
    }
  }
  return children;
}

const FunctionDecl* helperOf(const CallExpr* call) {
  return call->getDirectCallee() ? call->getDirectCallee()->getDefinition() : nullptr;
}

StringRef builtinName(const CallExpr* call) {
  return call->getDirectCallee() && !helperOf(call) ? call->getDirectCallee()->getName() : "";
}

bool isCollective(const CallExpr* call) {
  StringRef name = builtinName(call);
  return name == "barrier" || name == "wait_group_events" || name.starts_with("work_group_") ||
         name.starts_with("async_work_group_");
}

bool isLoop(const Stmt* node) { return isa<ForStmt, WhileStmt, DoStmt>(node); }

const Expr* conditionOf(const Stmt* node) {
  if (const auto* loop = dyn_cast<ForStmt>(node))
    return loop->getCond();
  if (const auto* loop = dyn_cast<WhileStmt>(node))
    return loop->getCond();
  if (const auto* loop = dyn_cast<DoStmt>(node))
    return loop->getCond();
  const auto* branch = dyn_cast<IfStmt>(node);
  return branch ? branch->getCond() : nullptr;
}

std::optional<Space> spaceOf(QualType type) {
  switch (type.getAddressSpace()) {
  case LangAS::opencl_global:
    return Space::global;
  case LangAS::opencl_local:
    return Space::local;
  case LangAS::opencl_constant:
    return Space::constant;
  case LangAS::opencl_generic:
    return std::nullopt;
  default:
    return Space::private_;
  }
}

Kernel::Kernel(ASTContext& ast, const FunctionDecl* entry) : ast(ast), entry(entry) {
  addEntry(entry);
}

void Kernel::addEntry(const FunctionDecl* kernel) {
  entries.insert(kernel);
  functions.insert(kernel);
  add(kernel->getBody(), {nullptr, kernel});
}

void Kernel::add(const Stmt* node, Place place) {
  if (isa<BlockExpr>(node))
    refuse("it uses blocks");
  if (!places_.try_emplace(node, place).second)
    return;
  nodes_.push_back(node);
  bool synchronizing = false;
  for (const Stmt* child : evaluatedChildren(node)) {
    add(child, {node, place.function});
    synchronizing |= synchronizes(child);
  }
  if (const auto* call = dyn_cast<CallExpr>(node)) {
    const FunctionDecl* helper = helperOf(call);
    if (helper == place.function)
      refuse("it is recursive");
    if (helper && functions.insert(helper))
      add(helper->getBody(), {nullptr, helper});
    synchronizing |= helper ? synchronizes(helper->getBody()) : isCollective(call);
  }
  if (synchronizing)
    synchronizing_.insert(node);
}

bool Kernel::isStatement(const Stmt* node) const {
  const Stmt* parent = parentOf(node);
  if (!parent || isa<Expr, DeclStmt, ReturnStmt>(parent))
    return false;
  if (const auto* loop = dyn_cast<ForStmt>(parent))
    return node == loop->getBody();
  if (const auto* choice = dyn_cast<SwitchStmt>(parent))
    return node == choice->getBody();
  if (const auto* label = dyn_cast<SwitchCase>(parent))
    return node == label->getSubStmt();
  // The value of a statement expression must stay last and bare.
  if (isa_and_nonnull<StmtExpr>(parentOf(parent)) &&
      node == cast<CompoundStmt>(parent)->body_back())
    return false;
  return node != conditionOf(parent);
}

const Stmt* Kernel::targetOf(const Stmt* jump) const {
  const Stmt* target = jump;
  while (parentOf(target)) {
    target = parentOf(target);
    if ((isLoop(target) && isa<BreakStmt, ContinueStmt>(jump)) ||
        (isa<SwitchStmt>(target) && isa<BreakStmt, SwitchCase>(jump)))
      break;
  }
  return target;
}

std::optional<uint64_t> Kernel::constantOf(const Expr* expression) const {
  Expr::EvalResult result;
  if (!expression->EvaluateAsInt(result, ast))
    return std::nullopt;
  return result.Val.getInt().getExtValue();
}

void refuse(const std::string& what) {
  fail(Blame::environment, "instrument the kernel", "the kernel cannot be instrumented: " + what,
       "clscope run still times it, and clscope analyze still checks it.");
}

} // namespace clscope::instrument
