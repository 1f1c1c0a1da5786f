#pragma once

#include "protocol/messages/work.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <llvm/ADT/SetVector.h>

namespace clscope::instrument {

using namespace clang;

/// The parts of a node that are evaluated when it is.
llvm::SmallVector<const Stmt*, 4> evaluatedChildren(const Stmt* node);

/// The definition that a call runs, or null for a builtin.
const FunctionDecl* helperOf(const CallExpr* call);
/// Empty unless it calls a builtin.
StringRef builtinName(const CallExpr* call);
/// Whether all of a group's work-items must make this call together.
bool isCollective(const CallExpr* call);
bool isLoop(const Stmt* node);
/// Of a loop or an if, or null.
const Expr* conditionOf(const Stmt* node);

/// Unset for the generic address space.
std::optional<Space> spaceOf(QualType type);

/// A kernel and the functions that it reaches.
class Kernel {
public:
  Kernel(ASTContext& ast, const FunctionDecl* entry);
  /// Adds another kernel, where a whole program is rewritten.
  void addEntry(const FunctionDecl* kernel);

  /// Visits each evaluated node of a type, parents first.
  template <class Node> void forEach(auto&& visit) const {
    for (const Stmt* node : nodes_)
      if (const auto* wanted = dyn_cast<Node>(node))
        visit(wanted);
  }

  const Stmt* parentOf(const Stmt* node) const { return places_.lookup(node).parent; }
  const FunctionDecl* functionOf(const Stmt* node) const { return places_.lookup(node).function; }
  /// Whether it stands where a statement does, even if it is an expression.
  bool isStatement(const Stmt* node) const;
  /// Whether it holds a collective call, directly or in a helper.
  bool synchronizes(const Stmt* node) const { return synchronizing_.contains(node); }
  /// The loop or switch that a break or continue belongs to, or the body that a return leaves.
  const Stmt* targetOf(const Stmt* jump) const;
  std::optional<uint64_t> constantOf(const Expr* expression) const;
  uint64_t sizeOf(QualType type) const { return ast.getTypeSizeInChars(type).getQuantity(); }

  ASTContext& ast;
  const FunctionDecl* entry;
  llvm::SetVector<const FunctionDecl*> entries, functions;

private:
  struct Place {
    const Stmt* parent = nullptr;
    const FunctionDecl* function = nullptr;
  };
  void add(const Stmt* node, Place place);

  std::vector<const Stmt*> nodes_;
  llvm::DenseMap<const Stmt*, Place> places_;
  llvm::DenseSet<const Stmt*> synchronizing_;
};

/// Gives up on a kernel, naming what the rewriter cannot handle.
[[noreturn]] void refuse(const std::string& what);

} // namespace clscope::instrument
