#pragma once

#include "protocol/messages/prepare.h"

#include <clang/Lex/PPCallbacks.h>

namespace clscope {

/// Watches the preprocessor, then writes the included files into one text. Unlike preprocessing,
/// that leaves macros and conditions for the driver, whose messages keep their true columns.
class Flattener : public clang::PPCallbacks {
public:
  explicit Flattener(const clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  /// Fills in `text` and `lines`.
  void write(const CompileOptions& options, PreparedSource& prepared) const;

private:
  /// Replaces bytes of a file with another file, or with `text`.
  struct Edit {
    unsigned begin, end;
    clang::FileID included;
    const char* text = "";
  };
  class Writer;

  void InclusionDirective(clang::SourceLocation hash, const clang::Token&, llvm::StringRef, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef, llvm::StringRef,
                          llvm::StringRef, const clang::Module*, bool,
                          clang::SrcMgr::CharacteristicKind kind) override;
  void FileChanged(clang::SourceLocation start, FileChangeReason reason,
                   clang::SrcMgr::CharacteristicKind kind, clang::FileID) override;
  void PragmaDirective(clang::SourceLocation hash, clang::PragmaIntroducerKind kind) override;
  void HasInclude(clang::SourceLocation name, llvm::StringRef, bool,
                  clang::OptionalFileEntryRef file, clang::SrcMgr::CharacteristicKind) override;
  /// The header may be one that the driver supplies, so carry on and let the driver judge.
  bool FileNotFound(llvm::StringRef) override { return true; }

  Edit directiveAt(clang::SourceLocation hash) const;

  const clang::Preprocessor& preprocessor_;
  std::map<clang::FileID, std::vector<Edit>> edits_;
};

} // namespace clscope
