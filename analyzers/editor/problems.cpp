#include "analyzers/editor/problems.h"

#include "analyzers/editor/reference.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <fmt/format.h>

namespace clscope::editor {
namespace {

using namespace clang;

/// A file that is not source at all has a problem in every few bytes.
constexpr size_t maxProblems = 5000;
/// An unmatched call to a builtin lists a hundred candidates.
constexpr size_t maxNotes = 8;

/// The location's own token, or the highlighted range that holds it.
std::optional<Place> placeOf(const Diagnostic& diagnostic, Places& places) {
  auto token = places.token(diagnostic.getLocation());
  if (!token)
    return token;
  for (const CharSourceRange& range : diagnostic.getRanges())
    if (auto span = places.span(range);
        span && span->file == token->file && span->begin <= token->begin && token->end <= span->end)
      return span;
  return token;
}

std::optional<QuickFix> fixOf(const Diagnostic& diagnostic, Places& places, std::string title) {
  QuickFix fix{std::move(title)};
  for (const FixItHint& hint : diagnostic.getFixItHints()) {
    auto span = places.span(hint.RemoveRange);
    if (!span || hint.InsertFromRange.isValid() ||
        Lexer::makeFileCharRange(hint.RemoveRange, places.sources, places.language).isInvalid())
      return std::nullopt;
    fix.edits.push_back({*span, hint.CodeToInsert});
  }
  if (fix.edits.size() == 1 && diagnostic.getNumArgs() < 2 &&
      fix.edits[0].begin == fix.edits[0].end && !fix.edits[0].text.empty())
    fix.title = fmt::format("Insert '{}'", StringRef(fix.edits[0].text).trim().str());
  return fix.edits.empty() ? std::nullopt : std::optional(fix);
}

Cause causeOf(const Diagnostic& diagnostic, Places& places) {
  switch (unsigned id = diagnostic.getID()) {
  case diag::err_pp_file_not_found:
    return Cause::missingInclude;
  case diag::err_unknown_typename:
    return Cause::unknownType;
  case diag::err_undeclared_var_use: {
    auto next = Lexer::findNextToken(places.sources.getSpellingLoc(diagnostic.getLocation()),
                                     places.sources, places.language);
    return next && next->is(tok::l_paren)          ? Cause::unknownFunction
           : next && next->is(tok::raw_identifier) ? Cause::unknownType
                                                   : Cause::unknownName;
  }
  case diag::err_redefinition:
  case diag::err_redefinition_different_kind:
  case diag::err_redefinition_different_type:
  case diag::err_redefinition_different_typedef:
  case diag::err_redefinition_of_enumerator:
  case diag::err_conflicting_types:
  case diag::ext_pp_macro_redef:
    return Cause::redefinition;
  case diag::warn_undefined_internal:
  case diag::warn_undefined_inline:
  case diag::warn_unused_function:
  case diag::warn_unused_const_variable:
  case diag::warn_unneeded_internal_decl:
  case diag::pp_macro_not_used:
    return Cause::wholeFile;
  default:
    return id >= diag::DIAG_START_PARSE && id < diag::DIAG_START_AST ? Cause::syntax : Cause::other;
  }
}

void classify(const Diagnostic& diagnostic, Places& places, Problem& problem) {
  problem.cause = causeOf(diagnostic, places);
  if (problem.cause < Cause::missingInclude || problem.cause > Cause::unknownName)
    return;
  problem.name = StringRef(problem.message).split('\'').second.rsplit('\'').first;
  if (const Builtin* builtin = findBuiltin(problem.name); builtin && !builtin->needs.empty()) {
    problem.cause = Cause::newerBuiltin;
    problem.message = fmt::format("'{}' needs {}", problem.name, builtin->needs.str());
  }
}

} // namespace

void ProblemCollector::HandleDiagnostic(DiagnosticsEngine::Level level,
                                        const Diagnostic& diagnostic) {
  bool isNote = level == DiagnosticsEngine::Note;
  if (isNote ? !keepsNotes_ : problems.size() >= maxProblems) {
    keepsNotes_ = false;
    return;
  }
  SmallString<128> text;
  diagnostic.FormatDiagnostic(text);
  std::string message(text);
  if (!places) {
    if (level >= DiagnosticsEngine::Error)
      problems.push_back({{}, Severity::error, message});
    return;
  }
  auto place = placeOf(diagnostic, *places);
  if (isNote) {
    bool isAtProblem = place && place->file.empty() && place->begin == problems.back().begin;
    if (place && !isAtProblem && problems.back().notes.size() < maxNotes)
      problems.back().notes.push_back({*place, message});
  } else {
    bool isError = level >= DiagnosticsEngine::Error, isOwn = place && place->file.empty();
    auto range = isOwn ? *place : places->includeOf(diagnostic.getLocation());
    keepsNotes_ = range && (isOwn || isError);
    if (!keepsNotes_)
      return;
    Problem& problem = problems.emplace_back(
        Problem{*range, isError ? Severity::error : Severity::warning, message});
    classify(diagnostic, *places, problem);
    problem.included = place && !isOwn;
    if (problem.included)
      problem.notes.push_back({*place, problem.message});
  }
  if (auto fix = fixOf(diagnostic, *places, message); fix && !problems.back().included)
    problems.back().fixes.push_back(*fix);
}

} // namespace clscope::editor
