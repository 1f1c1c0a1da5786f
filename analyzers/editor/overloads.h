#pragma once

#include <clang/Sema/Sema.h>

namespace clscope::editor {

/// Clang declares all the overloads of a builtin anew at each mention, a hundred and more for some.
/// This declares them once, and keeps them in scope only within bodies, so that a file may still
/// define a function of the same name.
class BuiltinOverloads {
public:
  explicit BuiltinOverloads(clang::Sema& sema) : sema_(sema) {}

  void enterBody() { isInBody_ = !sema_.getLangOpts().CPlusPlus; }
  void onToken(const clang::Token& token);
  void leaveBody();

private:
  clang::Sema& sema_;
  bool isInBody_ = false;
  llvm::DenseMap<const clang::IdentifierInfo*, std::vector<clang::NamedDecl*>> declared_;
  std::vector<clang::NamedDecl*> inScope_;
};

} // namespace clscope::editor
