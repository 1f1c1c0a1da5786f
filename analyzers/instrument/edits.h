#pragma once

#include "analyzers/instrument/expand.h"
#include "analyzers/instrument/kernel.h"

namespace clscope::instrument {

/// Changes to a kernel's text, attached to its syntax so that they nest whatever their order. Of
/// two on one node, the later is the outer. Functions that the kernel does not reach lose their
/// bodies.
class Edits {
public:
  Edits(const Kernel& kernel, const Expansion& expansion);

  void wrap(const Expr* expression, const std::string& before, const std::string& after);
  /// Puts code around a whole statement, inside braces if that takes them.
  void surround(const Stmt* statement, const std::string& before, const std::string& after = "");
  /// `make` runs when the text is written, and may call `textOf` on the node's children.
  void replace(const Stmt* node, std::function<std::string()> make);
  /// Turns a return into a jump to the label `_cs_exit`.
  void jumpToExit(const ReturnStmt* exit);
  /// Each goes last.
  void addArgument(const CallExpr* call, const std::string& argument);
  void addParameter(const FunctionDecl* function, const std::string& parameter);
  void addAttribute(const FunctionDecl* function, const std::string& attribute);
  void atStart(const FunctionDecl* function, const std::string& code);
  void atEnd(const FunctionDecl* function, const std::string& code);
  /// Declares a variable for the whole function, and returns its name.
  std::string temporary(const FunctionDecl* function, const std::string& type,
                        const std::string& initial = "");

  /// With all edits. A statement comes with its semicolon.
  std::string textOf(const Stmt* node) const;
  std::string originalTextOf(const Stmt* node) const;
  unsigned offsetOf(SourceLocation location) const;
  std::string program() const;

private:
  struct NodeEdits {
    std::string before, after, statementBefore, statementAfter, arguments;
    std::function<std::string()> replacement;
  };
  struct FunctionEdits {
    std::string attributes, parameters, start, end;
  };
  struct Piece {
    unsigned begin, end;
    std::string text;
  };

  unsigned endOf(SourceLocation lastToken) const;
  unsigned endOf(const Stmt* node) const;
  /// As endOf, but past the semicolon of an expression that is a statement.
  unsigned outerEndOf(const Stmt* node) const;
  std::string spliced(unsigned begin, unsigned end, std::vector<Piece> pieces) const;
  void addPieces(const FunctionDecl* declaration, std::vector<Piece>& pieces) const;

  const Kernel& kernel_;
  const Expansion& expansion_;
  llvm::DenseMap<const Stmt*, NodeEdits> nodes_;
  llvm::DenseMap<const FunctionDecl*, FunctionEdits> functions_;
  /// Clang ends `(float4)(x)` before its last parenthesis. By that end: where each such starts.
  std::multimap<unsigned, unsigned> splats_;
  unsigned temporaries_ = 0;
};

} // namespace clscope::instrument
