#include "analyzers/instrument/edits.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <fmt/format.h>

namespace clscope::instrument {
namespace {

/// Only OpenCL's own macros are left. An argument of one maps to itself; the rest to the whole use.
SourceLocation inText(const SourceManager& sources, SourceLocation location, bool wantEnd) {
  while (location.isMacroID()) {
    CharSourceRange use = sources.getImmediateExpansionRange(location);
    location = sources.isMacroArgExpansion(location) ? sources.getImmediateSpellingLoc(location)
               : wantEnd                             ? use.getEnd()
                                                     : use.getBegin();
  }
  return location;
}

/// As inText, for a location that may come from a macro used in another macro's body.
SourceLocation inMainFile(const SourceManager& sources, SourceLocation location, bool wantEnd) {
  SourceLocation spelt = inText(sources, location, wantEnd);
  if (sources.isWrittenInMainFile(spelt) || !location.isMacroID())
    return spelt;
  CharSourceRange use = sources.getImmediateExpansionRange(location);
  return inMainFile(sources, wantEnd ? use.getEnd() : use.getBegin(), wantEnd);
}

} // namespace

Edits::Edits(const Kernel& kernel, const Expansion& expansion)
    : kernel_(kernel), expansion_(expansion) {
  kernel.forEach<CStyleCastExpr>([&](const CStyleCastExpr* cast) {
    if (cast->getRParenLoc().isFileID() &&
        StringRef(expansion.text)
            .slice(endOf(cast->getRParenLoc()), offsetOf(cast->getSubExpr()->getBeginLoc()))
            .contains('('))
      splats_.emplace(endOf(cast->getEndLoc()), offsetOf(cast->getBeginLoc()));
  });
}

void Edits::wrap(const Expr* expression, const std::string& before, const std::string& after) {
  nodes_[expression].before.insert(0, before);
  nodes_[expression].after += after;
}

void Edits::surround(const Stmt* statement, const std::string& before, const std::string& after) {
  nodes_[statement].statementBefore.insert(0, before + " ");
  nodes_[statement].statementAfter += " " + after;
}

void Edits::replace(const Stmt* node, std::function<std::string()> make) {
  nodes_[node].replacement = std::move(make);
}

void Edits::jumpToExit(const ReturnStmt* exit) {
  replace(exit, [=, this] {
    return fmt::format("{{ {}; goto _cs_exit; }}",
                       exit->getRetValue() ? textOf(exit->getRetValue()) : "");
  });
}

void Edits::addArgument(const CallExpr* call, const std::string& argument) {
  nodes_[call].arguments += ", " + argument;
}

void Edits::addParameter(const FunctionDecl* function, const std::string& parameter) {
  functions_[function].parameters += ", " + parameter;
}

void Edits::addAttribute(const FunctionDecl* function, const std::string& attribute) {
  functions_[function].attributes += fmt::format("__attribute__(({})) ", attribute);
}

void Edits::atStart(const FunctionDecl* function, const std::string& code) {
  functions_[function].start += "\n" + code;
}

void Edits::atEnd(const FunctionDecl* function, const std::string& code) {
  functions_[function].end += code + "\n";
}

std::string Edits::temporary(const FunctionDecl* function, const std::string& type,
                             const std::string& initial) {
  std::string name = fmt::format("_cs_t{}", temporaries_++);
  atStart(function, fmt::format("{} {}{};", type, name, initial.empty() ? "" : " = " + initial));
  return name;
}

unsigned Edits::offsetOf(SourceLocation location) const {
  const SourceManager& sources = kernel_.ast.getSourceManager();
  return sources.getFileOffset(inMainFile(sources, location, false));
}

unsigned Edits::endOf(SourceLocation lastToken) const {
  const SourceManager& sources = kernel_.ast.getSourceManager();
  SourceLocation last = inMainFile(sources, lastToken, true);
  return sources.getFileOffset(last) +
         Lexer::MeasureTokenLength(last, sources, kernel_.ast.getLangOpts());
}

unsigned Edits::endOf(const Stmt* node) const {
  if (isa<IfStmt, ForStmt, WhileStmt, SwitchStmt, SwitchCase, LabelStmt, AttributedStmt>(node))
    return outerEndOf(evaluatedChildren(node).back());
  unsigned end = endOf(node->getEndLoc());
  for (auto [unclosed, begin] : llvm::make_range(splats_.equal_range(end)))
    if (begin >= offsetOf(node->getBeginLoc()))
      end = expansion_.text.find(')', end) + 1;
  return isa<Expr, CompoundStmt, DeclStmt, NullStmt>(node) ? end
                                                           : expansion_.text.find(';', end) + 1;
}

unsigned Edits::outerEndOf(const Stmt* node) const {
  unsigned end = endOf(node);
  return isa<Expr>(node) && kernel_.isStatement(node) ? expansion_.text.find(';', end) + 1 : end;
}

std::string Edits::originalTextOf(const Stmt* node) const {
  return spliced(offsetOf(node->getBeginLoc()), endOf(node), {});
}

std::string Edits::spliced(unsigned begin, unsigned end, std::vector<Piece> pieces) const {
  std::ranges::sort(pieces, {},
                    [](const Piece& piece) { return std::pair(piece.begin, piece.end); });
  StringRef source = expansion_.text;
  std::string text;
  for (const Piece& piece : pieces) {
    if (piece.begin < begin || piece.end > end)
      continue;
    text += source.slice(begin, piece.begin);
    text += piece.text;
    begin = piece.end;
  }
  return text += source.slice(begin, end);
}

std::string Edits::textOf(const Stmt* node) const {
  static const NodeEdits none;
  auto found = nodes_.find(node);
  const NodeEdits& edits = found == nodes_.end() ? none : found->second;
  std::string text;
  if (edits.replacement) {
    text = " " + edits.replacement();
  } else {
    unsigned begin = offsetOf(node->getBeginLoc());
    std::vector<Piece> pieces;
    for (const Stmt* child : evaluatedChildren(node))
      if (child->getBeginLoc().isValid())
        pieces.push_back({offsetOf(child->getBeginLoc()), outerEndOf(child), textOf(child)});
    text = spliced(begin, endOf(node), std::move(pieces));
    if (!edits.arguments.empty())
      text.insert(text.size() - 1, edits.arguments, cast<CallExpr>(node)->getNumArgs() ? 0 : 2);
    if (auto pragma = expansion_.loopPragmas.find(begin);
        isLoop(node) && pragma != expansion_.loopPragmas.end())
      text.insert(0, pragma->second);
  }
  if (!edits.before.empty())
    text = " " + edits.before + text + edits.after;
  if (isa<Expr>(node) && kernel_.isStatement(node))
    text += ';';
  if (edits.statementBefore.empty())
    return text;
  text = edits.statementBefore + text + edits.statementAfter;
  return isa<CompoundStmt>(kernel_.parentOf(node)) ? text : "{" + text + "}";
}

void Edits::addPieces(const FunctionDecl* declaration, std::vector<Piece>& pieces) const {
  const FunctionDecl* function = declaration->getDefinition();
  const Stmt* body = declaration == function ? function->getBody() : nullptr;
  if (!kernel_.functions.contains(function)) {
    if (body)
      pieces.push_back({offsetOf(body->getBeginLoc()), endOf(body), ";"});
    return;
  }
  FunctionEdits edits = functions_.lookup(function);
  unsigned begin = offsetOf(declaration->getBeginLoc());
  pieces.push_back({begin, begin, edits.attributes});
  // A kernel that is called becomes a helper, since kernels cannot take private pointers.
  for (const Attr* attribute : declaration->attrs()) {
    if (kernel_.entries.contains(function) || attribute->isInherited() ||
        attribute->getLocation().isInvalid())
      continue;
    if (isa<OpenCLKernelAttr, ReqdWorkGroupSizeAttr, WorkGroupSizeHintAttr, VecTypeHintAttr>(
            attribute))
      pieces.push_back(
          {offsetOf(attribute->getLocation()), endOf(attribute->getRange().getEnd()), ""});
  }
  if (FunctionTypeLoc type = declaration->getFunctionTypeLoc(); type && !edits.parameters.empty()) {
    unsigned close = offsetOf(type.getRParenLoc());
    if (declaration->param_empty())
      pieces.push_back({offsetOf(type.getLParenLoc()) + 1, close, edits.parameters.substr(2)});
    else
      pieces.push_back({close, close, edits.parameters});
  }
  if (body)
    pieces.push_back(
        {offsetOf(body->getBeginLoc()), endOf(body),
         fmt::format("{{{}\n{}\n{}}}", edits.start,
                     StringRef(textOf(body)).drop_front().drop_back().str(), edits.end)});
}

std::string Edits::program() const {
  std::vector<Piece> pieces;
  const SourceManager& sources = kernel_.ast.getSourceManager();
  for (const Decl* declaration : kernel_.ast.getTranslationUnitDecl()->decls())
    if (const auto* function = dyn_cast<FunctionDecl>(declaration);
        function && !function->isImplicit() && sources.isInMainFile(function->getLocation()))
      addPieces(function, pieces);
  return spliced(0, expansion_.text.size(), std::move(pieces));
}

} // namespace clscope::instrument
