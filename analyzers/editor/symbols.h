#pragma once

#include "analyzers/editor/facts.h"
#include "analyzers/editor/places.h"

#include <clang/AST/ASTContext.h>

#include <unordered_map>

namespace clscope::editor {

using SymbolsById = std::unordered_map<uint64_t, SharedSymbol>;

/// Describes the declarations and macros of one parse, each once.
class Symbols {
public:
  /// `known` holds those that the preamble has described already.
  Symbols(const clang::Preprocessor& preprocessor, Places& places, const SymbolsById& known)
      : preprocessor_(preprocessor), places_(places), known_(known) {}

  SharedSymbol of(const clang::NamedDecl& declaration);
  SharedSymbol of(llvm::StringRef name, const clang::MacroInfo& macro);
  SharedSymbol of(const clang::ExtVectorElementExpr& swizzle, const clang::ASTContext& context);

private:
  uint64_t idOf(const clang::NamedDecl& declaration);
  Symbol describe(const clang::NamedDecl& declaration);
  const std::string& measuresOf(clang::QualType type, const clang::ASTContext& context);

  const clang::Preprocessor& preprocessor_;
  Places& places_;
  const SymbolsById& known_;
  llvm::DenseMap<const void*, SharedSymbol> described_;
  llvm::DenseMap<const void*, uint64_t> ids_;
  std::unordered_map<const void*, std::string> measures_;
};

/// As a user would write it, and declaring `name` if there is one.
std::string spell(clang::QualType type, const clang::ASTContext& context,
                  llvm::StringRef name = "");

} // namespace clscope::editor
