#pragma once

#include <clang/Sema/ExternalSemaSource.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

namespace clscope {

/// Clang declares all the overloads of a builtin again at each use of its name, which is half of
/// a parse. This answers the lookups in its place, and lets it declare each name once.
///
/// It is for function bodies in C. At file scope, only Clang knows which declarations should meet
/// a builtin.
class BuiltinCache : public clang::ExternalSemaSource {
public:
  explicit BuiltinCache(clang::Sema& sema) : sema_(sema) {}

  void setActive(bool active) {
    const_cast<clang::LangOptions&>(sema_.getLangOpts()).DeclareOpenCLBuiltins = !active;
  }

  bool LookupUnqualified(clang::LookupResult& result, clang::Scope*) override {
    // The silent lookups are those that try corrections of a typo.
    if (sema_.getLangOpts().DeclareOpenCLBuiltins || result.isForRedeclaration() ||
        result.isSuppressingAmbiguousDiagnostics() ||
        result.getLookupKind() != clang::Sema::LookupOrdinaryName)
      return false;
    auto& overloads = declared_[result.getLookupName()];
    if (overloads.empty()) {
      setActive(false);
      sema_.LookupBuiltin(result);
      setActive(true);
      overloads.assign(result.begin(), result.end());
    } else {
      for (clang::NamedDecl* overload : overloads)
        result.addDecl(overload);
      result.resolveKind();
    }
    return !result.empty();
  }

private:
  clang::Sema& sema_;
  llvm::DenseMap<clang::DeclarationName, std::vector<clang::NamedDecl*>> declared_;
};

} // namespace clscope
