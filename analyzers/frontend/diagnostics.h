#pragma once

#include "protocol/messages/finding.h"

#include <clang/Basic/Diagnostic.h>
#include <clang/Basic/LangOptions.h>

namespace clang {
class CompilerInstance;
} // namespace clang

namespace clscope {

/// Without "." and "..", unless a symbolic link makes that another file.
std::string tidyPath(llvm::StringRef path);

/// Where the user wrote it: for text from a macro's body, where the macro is used. The file is
/// empty if there is no such place, as for a macro from the options.
Location locate(const clang::SourceManager& sources, clang::SourceLocation location);

/// Clang takes a __local variable that only some work-items set for one that may be uninitialised.
/// This keeps those warnings from the compiler's consumer.
void dropFalseAlarms(clang::CompilerInstance& compiler);

/// Turns Clang's diagnostics into findings with the rule "compile", with their notes and fixes.
class FindingCollector : public clang::DiagnosticConsumer {
public:
  explicit FindingCollector(std::string mainFile) : mainFile_(std::move(mainFile)) {}

  void BeginSourceFile(const clang::LangOptions& language, const clang::Preprocessor*) override {
    language_ = language;
  }
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override;

  std::vector<Finding> findings;

private:
  std::string mainFile_;
  clang::LangOptions language_;
};

} // namespace clscope
