#pragma once

// Between the language server and the workers that hold its documents. Places are byte offsets;
// only the server knows how the client counts.

#include "protocol/messages/source.h"

namespace clscope::editor {

struct Range {
  uint32_t begin = 0;
  uint32_t end = 0;
  bool contains(uint32_t offset) const { return begin <= offset && offset <= end; }
  auto operator<=>(const Range&) const = default;
};
CLSCOPE_FIELDS(Range, begin, end)

struct Place : Range {
  /// Empty for the document itself.
  std::string file;
  bool operator==(const Place&) const = default;
};
CLSCOPE_FIELDS_WITH_BASE(Place, Range, file)

/// A replacement, a note, a hint or a link, by where it is used.
struct Label : Place {
  std::string text;
  bool operator==(const Label&) const = default;
};
CLSCOPE_FIELDS_WITH_BASE(Label, Place, text)

struct QuickFix {
  std::string title;
  std::vector<Label> edits;
  bool operator==(const QuickFix&) const = default;
};
CLSCOPE_FIELDS(QuickFix, title, edits)

/// Errors that the rest of the workspace, or the configuration, may explain. A `wholeFile` problem
/// shows only when every body is parsed.
CLSCOPE_ENUM(Cause, other, syntax, missingInclude, unknownType, unknownFunction, unknownName,
             newerBuiltin, redefinition, wholeFile)

struct Problem : Range {
  Severity severity = Severity::error;
  std::string message;
  Cause cause = Cause::other;
  /// What is missing or unknown.
  std::string name;
  /// If set, the range is that of the #include and the first note gives the true place.
  bool included = false;
  std::vector<Label> notes;
  std::vector<QuickFix> fixes;
  bool operator==(const Problem&) const = default;
};
CLSCOPE_FIELDS_WITH_BASE(Problem, Range, severity, message, cause, name, included, notes, fixes)

CLSCOPE_ENUM(Kind, variable, parameter, function, kernel, field, type, record, enumeration,
             enumerator, macro, label, namespace_, keyword, file, folder, inactive)

/// The document that a request is about. `unsaved` holds only what changed since the last request.
struct Subject : SourceInput {
  /// A file that includes this one, to be parsed in its place.
  std::optional<std::string> includer;
  /// Files whose unsaved text and state are to be dropped.
  std::vector<std::string> closed;
  /// The cursor, or the selection.
  Range at;
};
CLSCOPE_FIELDS_WITH_BASE(Subject, SourceInput, includer, closed, at)

#define CLSCOPE_EDITOR_REQUEST(Name, name, ...)                                                    \
  struct Name : Subject {                                                                          \
    static constexpr auto method = "editor/" name;                                                 \
    using Result = __VA_ARGS__;                                                                    \
  };                                                                                               \
  CLSCOPE_FIELDS_WITH_BASE(Name, Subject)

struct Checked {
  std::vector<Problem> problems;
  /// The files that were read, or looked for in vain.
  std::vector<std::string> dependencies;
};
CLSCOPE_FIELDS(Checked, problems, dependencies)

/// How many function bodies a check parsed, and how many it knew already.
struct Effort {
  uint32_t parsed = 0;
  uint32_t skipped = 0;
};
CLSCOPE_FIELDS(Effort, parsed, skipped)

/// Sends Checked as an event, so that it need not wait for the indexing that follows.
CLSCOPE_EDITOR_REQUEST(CheckRequest, "check", Effort)
/// Parses all that a check skips. It keeps nothing, so `unsaved` is whole.
CLSCOPE_EDITOR_REQUEST(ThoroughRequest, "thorough", std::vector<Problem>)
/// Only applies `unsaved` and `closed`.
CLSCOPE_EDITOR_REQUEST(SyncRequest, "sync", bool)

struct Completion {
  std::string name;
  Kind kind = Kind::keyword;
  std::string detail;
  std::string documentation;
  /// The parameters of a function that has one form.
  std::optional<std::vector<std::string>> parameters;
};
CLSCOPE_FIELDS(Completion, name, kind, detail, documentation, parameters)

/// The best first. The range is the text that a completion replaces.
struct Completions : Range {
  std::vector<Completion> items;
  bool incomplete = false;
};
CLSCOPE_FIELDS_WITH_BASE(Completions, Range, items, incomplete)
CLSCOPE_EDITOR_REQUEST(CompleteRequest, "complete", Completions)
/// Names in scope that are spelt nearly as the selected one is.
CLSCOPE_EDITOR_REQUEST(RespellRequest, "respell", std::vector<std::string>)

struct Overload {
  std::string label;
  std::vector<Range> parameters;
};
CLSCOPE_FIELDS(Overload, label, parameters)

struct CallHelp {
  std::vector<Overload> overloads;
  std::string documentation;
  uint32_t overload = 0;
  uint32_t argument = 0;
};
CLSCOPE_FIELDS(CallHelp, overloads, documentation, overload, argument)
CLSCOPE_EDITOR_REQUEST(CallHelpRequest, "callHelp", std::optional<CallHelp>)

struct Paragraph {
  std::string text;
  bool isCode = false;
};
CLSCOPE_FIELDS(Paragraph, text, isCode)

struct Hover : Range {
  std::vector<Paragraph> paragraphs;
};
CLSCOPE_FIELDS_WITH_BASE(Hover, Range, paragraphs)
CLSCOPE_EDITOR_REQUEST(HoverRequest, "hover", std::optional<Hover>)

/// The name at the cursor.
struct Target : Range {
  std::string name;
  /// The same from every file that sees the same declaration. Zero if nothing declares the name.
  uint64_t id = 0;
  Kind kind = Kind::variable;
  bool isLocal = false;
  bool isBuiltin = false;
  std::optional<Place> declaration;
  std::optional<Place> definition;
  /// Of a local name, the function.
  Range scope;
  std::vector<std::string> dependencies;
};
CLSCOPE_FIELDS_WITH_BASE(Target, Range, name, id, kind, isLocal, isBuiltin, declaration, definition,
                         scope, dependencies)
CLSCOPE_EDITOR_REQUEST(TargetRequest, "target", std::optional<Target>)

/// Empty where a macro's body holds the name: then it is where that macro is used.
struct Use : Range {
  bool declares = false;
  bool writes = false;
};
CLSCOPE_FIELDS_WITH_BASE(Use, Range, declares, writes)

struct Uses {
  std::vector<Use> uses;
  bool isInMacroBody = false;
  /// Why giving the target its new name would change the meaning, if it would.
  std::optional<std::string> clash;
};
CLSCOPE_FIELDS(Uses, uses, isInMacroBody, clash)

struct UsesRequest : Subject {
  static constexpr auto method = "editor/uses";
  using Result = Uses;
  Target target;
  std::optional<std::string> newName;
};
CLSCOPE_FIELDS_WITH_BASE(UsesRequest, Subject, target, newName)

struct OutlineEntry : Range {
  std::string name;
  std::string detail;
  Kind kind = Kind::variable;
  Range selection;
  std::vector<OutlineEntry> children;
};
CLSCOPE_FIELDS_WITH_BASE(OutlineEntry, Range, name, detail, kind, selection, children)
CLSCOPE_EDITOR_REQUEST(OutlineRequest, "outline", std::vector<OutlineEntry>)

/// Bit numbers. The last five are address spaces.
CLSCOPE_ENUM(Modifier, declaration, readonly, defaultLibrary, modification, global, local, constant,
             private_, generic)

struct TokensRequest : Subject {
  static constexpr auto method = "editor/tokens";
  /// Four numbers for each token, in order: its begin, end, Kind and Modifier bits.
  using Result = std::vector<uint32_t>;
  /// Keywords and builtin types too, for a client with no grammar.
  bool withWords = false;
};
CLSCOPE_FIELDS_WITH_BASE(TokensRequest, Subject, withWords)

CLSCOPE_EDITOR_REQUEST(HintsRequest, "hints", std::vector<Label>)
/// Each text is the path of an included file.
CLSCOPE_EDITOR_REQUEST(LinksRequest, "links", std::vector<Label>)
/// Each text is "comment", "region" or nothing. The last line of a fold stays visible, but for a
/// comment's.
CLSCOPE_EDITOR_REQUEST(FoldsRequest, "folds", std::vector<Label>)

struct FormatRequest : Subject {
  static constexpr auto method = "editor/format";
  using Result = std::vector<Label>;
  /// For a project with no .clang-format.
  uint32_t tabSize = 4;
  bool insertSpaces = true;
};
CLSCOPE_FIELDS_WITH_BASE(FormatRequest, Subject, tabSize, insertSpaces)

} // namespace clscope::editor
