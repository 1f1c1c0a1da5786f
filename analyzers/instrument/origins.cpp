#include "analyzers/instrument/origins.h"

namespace clscope::instrument {
namespace {

/// The lvalue whose address this takes, or null.
const Expr* addressed(const Expr* node) {
  if (const auto* unary = dyn_cast<UnaryOperator>(node); unary && unary->getOpcode() == UO_AddrOf)
    return unary->getSubExpr();
  const auto* cast = dyn_cast<CastExpr>(node);
  return cast && cast->getCastKind() == CK_ArrayToPointerDecay ? cast->getSubExpr() : nullptr;
}

bool holdsPointers(const ASTContext& ast, QualType type) {
  type = ast.getBaseElementType(type);
  const RecordDecl* record = type->getAsRecordDecl();
  return type->isPointerType() ||
         (record && llvm::any_of(record->fields(), [&](const FieldDecl* field) {
            return holdsPointers(ast, field->getType());
          }));
}

} // namespace

Origins::Origins(const Kernel& kernel, const std::vector<Access>& accesses) : kernel_(kernel) {
  for (const ParmVarDecl* parameter : kernel.entry->parameters())
    if (parameter->getType()->isPointerType())
      number(parameter);
  buffers_ = numbers_.size();

  llvm::DenseSet<const Stmt*> directSubscripts;
  for (const Access& access : accesses) {
    if (!access.variable)
      continue;
    if (access.isMemory())
      number(access.variable);
    for (const ArraySubscriptExpr* subscript : access.subscripts)
      directSubscripts.insert(subscript->getBase()->IgnoreParens());
    // Its initializer is never run, so nothing notes where its pointers lead.
    if (access.variable->hasGlobalStorage() &&
        holdsPointers(kernel.ast, access.variable->getType()))
      holders_[nullptr].insert(unknown);
  }
  kernel.forEach<Expr>([&](const Expr* node) {
    const Expr* lvalue = directSubscripts.contains(node) ? nullptr : addressed(node);
    if (const VarDecl* variable = lvalue ? rootOf(lvalue).variable : nullptr) {
      addressTaken_.insert(variable);
      number(variable);
    }
  });
  for (uint32_t buffer = 1; buffer <= buffers_; ++buffer)
    holders_[isFollowed(variableOf(buffer)) ? variableOf(buffer) : nullptr].insert(buffer);

  findFlows();
  for (bool grew = true; std::exchange(grew, false);)
    for (auto [holder, pointer] : flows_)
      for (uint32_t allocation : of(pointer))
        grew |= holders_[holder].insert(allocation).second;
}

void Origins::addFlow(const ValueDecl* holder, const Expr* pointer) {
  const auto* variable = dyn_cast_or_null<VarDecl>(holder);
  if (pointer && pointer->getType()->isPointerType())
    flows_.emplace_back(variable && !isFollowed(variable) ? nullptr : holder, pointer);
}

void Origins::findFlows() {
  kernel_.forEach<Stmt>([&](const Stmt* node) {
    if (const auto* declarations = dyn_cast<DeclStmt>(node)) {
      for (const Decl* declaration : declarations->decls())
        if (const auto* variable = dyn_cast<VarDecl>(declaration))
          addFlow(variable, variable->getInit());
    } else if (const auto* binary = dyn_cast<BinaryOperator>(node);
               binary && binary->getOpcode() == BO_Assign) {
      addFlow(followed(binary->getLHS()), binary->getRHS());
    } else if (const auto* call = dyn_cast<CallExpr>(node); call && helperOf(call)) {
      for (auto [parameter, argument] : llvm::zip(helperOf(call)->parameters(), call->arguments()))
        addFlow(parameter, argument);
    } else if (const auto* exit = dyn_cast<ReturnStmt>(node)) {
      addFlow(kernel_.functionOf(exit), exit->getRetValue());
    } else if (const auto* cast = dyn_cast<CastExpr>(node);
               isa<InitListExpr, AsTypeExpr>(node) ||
               (cast && cast->getCastKind() == CK_PointerToIntegral)) {
      for (const Stmt* child : evaluatedChildren(node))
        addFlow(nullptr, llvm::cast<Expr>(child));
    }
  });
}

llvm::SmallVector<Origins::Source, 1> Origins::sourcesOf(const Expr* pointer) const {
  const Expr* node = pointer->IgnoreParens();
  auto valueOf = [&](const Expr* lvalue) -> llvm::SmallVector<Source, 1> {
    const VarDecl* variable = followed(lvalue);
    return {{variable ? Source::variable : Source::memory, node, variable}};
  };
  if (const Expr* lvalue = addressed(node)) {
    Root root = rootOf(lvalue);
    if (root.pointer)
      return sourcesOf(root.pointer);
    bool known = root.variable && numberOf(root.variable) > buffers_;
    return {{known ? Source::address : Source::literal, node, root.variable}};
  }
  if (const auto* cast = dyn_cast<CastExpr>(node)) {
    if (cast->getCastKind() == CK_LValueToRValue)
      return valueOf(cast->getSubExpr());
    if (cast->getCastKind() == CK_NullToPointer)
      return {};
    if (cast->getSubExpr()->getType()->isPointerType())
      return sourcesOf(cast->getSubExpr());
  } else if (const auto* binary = dyn_cast<BinaryOperator>(node)) {
    if (binary->getOpcode() == BO_Assign)
      return {{Source::assignment, node}};
    if (binary->isCompoundAssignmentOp())
      return valueOf(binary->getLHS());
    bool onRight = binary->isCommaOp() || binary->getRHS()->getType()->isPointerType();
    return sourcesOf(onRight ? binary->getRHS() : binary->getLHS());
  } else if (const auto* unary = dyn_cast<UnaryOperator>(node)) {
    return valueOf(unary->getSubExpr());
  } else if (const auto* choice = dyn_cast<ConditionalOperator>(node)) {
    auto sources = sourcesOf(choice->getTrueExpr());
    sources.append(sourcesOf(choice->getFalseExpr()));
    return sources;
  } else if (const auto* call = dyn_cast<CallExpr>(node)) {
    if (helperOf(call))
      return {{Source::call, node, helperOf(call)}};
    if (builtinName(call).starts_with("to_"))
      return sourcesOf(call->getArg(0));
  }
  return {{isa<CastExpr, AsTypeExpr, MemberExpr>(node) ? Source::memory : Source::literal, node}};
}

Origins::Set Origins::of(const Expr* pointer) const {
  Set origins;
  for (const Source& source : sourcesOf(pointer)) {
    if (source.kind == Source::address)
      origins.insert(numberOf(cast<VarDecl>(source.declaration)));
    else if (source.kind == Source::literal)
      origins.insert(unknown);
    else if (source.kind == Source::assignment)
      origins.merge(of(cast<BinaryOperator>(source.node)->getRHS()));
    else
      origins.merge(of(source.declaration));
  }
  return origins;
}

Origins::Set Origins::of(const Access& access) const {
  if (access.variable)
    return access.isMemory() ? Set{numberOf(access.variable)} : Set();
  Set origins = of(access.pointer);
  std::erase_if(origins, [&](uint32_t allocation) {
    if (allocation == unknown)
      return access.space == Space::local;
    return access.space ? spaceOf(allocation) != access.space
                        : spaceOf(allocation) == Space::constant;
  });
  return origins;
}

bool Origins::isFollowed(const VarDecl* variable) const {
  return variable->getType()->isPointerType() && variable->hasLocalStorage() &&
         instrument::spaceOf(variable->getType()) == Space::private_ && !isAddressTaken(variable);
}

const VarDecl* Origins::followed(const Expr* lvalue) const {
  const auto* name = dyn_cast<DeclRefExpr>(lvalue->IgnoreParens());
  const auto* variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return variable && isFollowed(variable) ? variable : nullptr;
}

std::optional<Space> Origins::spaceOf(uint32_t allocation) const {
  QualType type = variableOf(allocation)->getType();
  return instrument::spaceOf(
      kernel_.ast.getBaseElementType(isBuffer(allocation) ? type->getPointeeType() : type));
}

} // namespace clscope::instrument
