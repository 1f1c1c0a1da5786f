#include "analyzers/frontend/diagnostics.h"

#include <clang/Basic/SourceManager.h>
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

} // namespace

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
