#pragma once

// Traps of the language: checks that look at one expression at a time, in the AST.

#include "protocol/messages/finding.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/ParentMap.h>

namespace clscope::analysis {

/// The function being checked.
class TrapScope {
public:
  TrapScope(const clang::FunctionDecl& function, std::vector<Finding>& findings);

  const clang::ASTContext& ast() const { return function_.getASTContext(); }
  /// Whether any statement or expression in the function satisfies `test`.
  bool anywhere(llvm::function_ref<bool(const clang::Stmt&)> test) const;
  /// Past parentheses and implicit casts.
  const clang::Stmt* parentOf(const clang::Stmt& statement);
  /// Past parentheses, implicit casts, and variables that keep the value they were declared with.
  const clang::Expr* originOf(const clang::Expr* expression) const;

  Finding& report(const char* rule, clang::SourceLocation where, std::string message);
  /// Offers to replace `length` bytes at `where`, unless that is inside a macro.
  void offerFix(Finding& finding, std::string title, clang::SourceLocation where, uint32_t length,
                std::string text) const;

private:
  const clang::FunctionDecl& function_;
  std::vector<Finding>& findings_;
  std::optional<clang::ParentMap> parents_;
};

/// A constant of this type adds a check, which is shown every expression.
struct Trap {
  explicit Trap(void (*check)(const clang::Expr&, TrapScope&));
};

std::vector<Finding> findTraps(const clang::ASTContext& context);

/// The name of the builtin that the expression calls, or nothing.
llvm::StringRef builtinCalledBy(const clang::Expr* expression);
const clang::ValueDecl* variableNamedBy(const clang::Stmt* statement);
/// Whether it compares, or otherwise gives 1 for a true scalar and -1 for each true lane.
bool isTruthValue(const clang::Expr* expression);

} // namespace clscope::analysis
