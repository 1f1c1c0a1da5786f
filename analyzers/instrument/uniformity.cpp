#include "analyzers/instrument/uniformity.h"

#include <clang/AST/Attr.h>

namespace clscope::instrument {
namespace {

/// Spreads "may differ between work-items" through values and control until nothing changes.
class Variation {
public:
  Variation(const Kernel& kernel, const std::vector<Access>& accesses, const Origins& origins)
      : kernel_(kernel), origins_(origins) {
    for (const Access& access : accesses)
      accesses_[access.operation] = &access;
    for (size_t known = SIZE_MAX; known != varying_.size();) {
      known = varying_.size();
      for (const FunctionDecl* function : kernel.functions)
        walk(function->getBody(), false);
    }
  }

  bool divergentBarrier = false;

private:
  /// `apart`: whether only some work-items may get here. Returns whether the value may differ.
  bool walk(const Stmt* node, bool apart) {
    if (isa<GotoStmt>(node) && kernel_.synchronizes(kernel_.functionOf(node)->getBody()))
      divergentBarrier = true;
    if (const auto* declarations = dyn_cast<DeclStmt>(node)) {
      for (const Decl* declaration : declarations->decls())
        if (const auto* variable = dyn_cast<VarDecl>(declaration);
            variable && variable->hasInit() && walk(variable->getInit(), apart))
          varying_.insert(variable);
      return false;
    }
    if (const auto* call = dyn_cast<CallExpr>(node))
      return walkCall(call, apart);

    const auto* logic = dyn_cast<BinaryOperator>(node);
    bool firstDecides = isa<IfStmt, SwitchStmt, AbstractConditionalOperator>(node) ||
                        (logic && logic->isLogicalOp());
    bool varies = false;
    for (const Stmt* child : evaluatedChildren(node)) {
      // A loop is marked once work-items may leave it, or skip part of it, at different times.
      bool childVaries = walk(child, apart || (isLoop(node) && varying_.contains(node)));
      if (childVaries && isLoop(node) && child == conditionOf(node))
        varying_.insert(node);
      apart |= (std::exchange(firstDecides, false) && childVaries) || leftEarly_.contains(child);
      varies |= childVaries;
    }
    if (isa<BreakStmt, ContinueStmt, ReturnStmt, GotoStmt>(node))
      noteJump(node, apart, varies);
    const Access* access = accesses_.lookup(node);
    return access ? walkAccess(*access, apart, varies) : varies && isa<Expr>(node);
  }

  void noteJump(const Stmt* jump, bool apart, bool valueVaries) {
    if (isa<ReturnStmt, GotoStmt>(jump) && (apart || valueVaries))
      varying_.insert(kernel_.functionOf(jump));
    if (!apart)
      return;
    const Stmt* target = kernel_.targetOf(jump);
    for (const Stmt* left = jump; left != target; left = kernel_.parentOf(left)) {
      leftEarly_.insert(left);
      if (isLoop(kernel_.parentOf(left)))
        varying_.insert(kernel_.parentOf(left));
    }
  }

  bool walkAccess(const Access& access, bool apart, bool operandsVary) {
    // Memory that others can write may change between one work-item's reading and another's.
    if (access.isMemory() || origins_.isAddressTaken(access.variable))
      return operandsVary || access.space != Space::constant;
    if (access.writes && (apart || operandsVary))
      varying_.insert(access.variable);
    return operandsVary || varying_.contains(access.variable);
  }

  bool walkCall(const CallExpr* call, bool apart) {
    const FunctionDecl* helper = helperOf(call);
    bool varies = false;
    for (auto [index, argument] : llvm::enumerate(call->arguments())) {
      if (!walk(argument, apart))
        continue;
      varies = true;
      if (helper && index < helper->getNumParams())
        varying_.insert(helper->getParamDecl(index));
    }
    divergentBarrier |= apart && kernel_.synchronizes(call);
    if (helper)
      return varying_.contains(helper);
    StringRef name = builtinName(call);
    if (name.starts_with("get_"))
      return varies || (name.ends_with("_id") && name != "get_group_id") ||
             name.contains("sub_group");
    return varies || !call->getDirectCallee()->hasAttr<ConstAttr>() || name.contains("group");
  }

  const Kernel& kernel_;
  const Origins& origins_;
  llvm::DenseMap<const Stmt*, const Access*> accesses_;
  /// Variables, functions' results, and loops.
  llvm::DenseSet<const void*> varying_;
  llvm::DenseSet<const Stmt*> leftEarly_;
};

} // namespace

bool barriersAreUniform(const Kernel& kernel, const std::vector<Access>& accesses,
                        const Origins& origins) {
  return !kernel.synchronizes(kernel.entry->getBody()) ||
         !Variation(kernel, accesses, origins).divergentBarrier;
}

} // namespace clscope::instrument
