#include "analyzers/frontend/diagnostics.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Lexer.h>

#include <filesystem>

namespace clscope {
namespace {

std::optional<Fix> fixOf(const clang::Diagnostic& diagnostic, const clang::LangOptions& language,
                         const std::string& title) {
  Fix fix{title};
  for (const clang::FixItHint& hint : diagnostic.getFixItHints()) {
    const auto& sources = diagnostic.getSourceManager();
    auto range = clang::Lexer::makeFileCharRange(hint.RemoveRange, sources, language);
    if (range.isInvalid() || hint.InsertFromRange.isValid())
      return std::nullopt;
    Location end = locate(sources, range.getEnd());
    fix.replacements.push_back(
        {locate(sources, range.getBegin()), end.line, end.column, hint.CodeToInsert});
  }
  return fix.replacements.empty() ? std::nullopt : std::optional(fix);
}

class FalseAlarmFilter : public clang::DiagnosticConsumer {
public:
  explicit FalseAlarmFilter(clang::CompilerInstance& compiler)
      : compiler_(compiler), consumer_(compiler.getDiagnosticClient()) {}

  void BeginSourceFile(const clang::LangOptions& language,
                       const clang::Preprocessor* preprocessor) override {
    consumer_.BeginSourceFile(language, preprocessor);
  }
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    if (level != clang::DiagnosticsEngine::Note)
      isDropping_ = level == clang::DiagnosticsEngine::Warning && isFalseAlarm(diagnostic);
    if (!isDropping_)
      consumer_.HandleDiagnostic(level, diagnostic);
  }

private:
  bool isFalseAlarm(const clang::Diagnostic& diagnostic) const {
    using namespace clang;
    if (diagnostic.getID() != diag::warn_sometimes_uninit_var &&
        diagnostic.getID() != diag::warn_maybe_uninit_var)
      return false;
    // These warnings come as a function ends.
    const FunctionDecl* last = nullptr;
    for (const Decl* declared : compiler_.getASTContext().getTranslationUnitDecl()->noload_decls())
      if (const auto* function = dyn_cast<FunctionDecl>(declared); function && function->hasBody())
        last = function;
    auto name = DeclarationName::getFromOpaqueInteger(diagnostic.getRawArg(0));
    return last && llvm::any_of(last->decls(), [&](const Decl* declared) {
             const auto* variable = dyn_cast<VarDecl>(declared);
             return variable && variable->getDeclName() == name &&
                    variable->getType().getAddressSpace() == LangAS::opencl_local;
           });
  }

  clang::CompilerInstance& compiler_;
  clang::DiagnosticConsumer& consumer_;
  bool isDropping_ = false;
};

} // namespace

void dropFalseAlarms(clang::CompilerInstance& compiler) {
  compiler.getDiagnostics().setClient(new FalseAlarmFilter(compiler));
}

std::string tidyPath(llvm::StringRef path) {
  namespace fs = std::filesystem;
  if (!path.contains("/.") && !path.contains("//"))
    return path.str();
  std::error_code absent;
  fs::path tidy = fs::path(path.str()).lexically_normal();
  bool isAnother = fs::exists(path.str(), absent) && !fs::equivalent(tidy, path.str(), absent);
  return isAnother ? fs::canonical(path.str(), absent) : tidy;
}

Location locate(const clang::SourceManager& sources, clang::SourceLocation location) {
  auto [file, offset] = sources.getDecomposedLoc(sources.getFileLoc(location));
  auto entry = sources.getFileEntryRefForID(file);
  if (!entry)
    return {};
  Location place{tidyPath(entry->getName()), sources.getLineNumber(file, offset),
                 sources.getColumnNumber(file, offset)};
  if (place.line == 1 && offset >= 3 && sources.getBufferData(file).starts_with("\xEF\xBB\xBF"))
    place.column -= 3;
  return place;
}

void FindingCollector::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                        const clang::Diagnostic& diagnostic) {
  DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
  // Clang limits only its errors.
  if (level == clang::DiagnosticsEngine::Warning && getNumWarnings() == 1000) {
    const_cast<clang::DiagnosticsEngine*>(diagnostic.getDiags())->setIgnoreAllWarnings(true);
    findings.push_back(
        {{mainFile_}, "compile", Severity::hint, "after 1000, no more warnings are shown"});
  }
  llvm::SmallString<128> text;
  diagnostic.FormatDiagnostic(text);
  std::string message(text);
  clang::SourceLocation where = diagnostic.getLocation();
  Location location = where.isValid() ? locate(diagnostic.getSourceManager(), where) : Location();
  bool inUserCode =
      !location.file.empty() && !diagnostic.getSourceManager().isInSystemHeader(where);

  if (level != clang::DiagnosticsEngine::Note) {
    auto severity = level >= clang::DiagnosticsEngine::Error     ? Severity::error
                    : level == clang::DiagnosticsEngine::Warning ? Severity::warning
                                                                 : Severity::hint;
    findings.push_back(
        {location.file.empty() ? Location{mainFile_} : location, "compile", severity, message});
  } else if (findings.empty()) {
    return;
  } else if (inUserCode && location != findings.back()) {
    findings.back().notes.push_back({location, message});
  }
  if (auto fix = fixOf(diagnostic, language_, message))
    findings.back().fixes.push_back(*fix);
}

} // namespace clscope
