#include "analyzers/editor/lexing.h"

#include "analyzers/editor/places.h"

namespace clscope::editor {

using namespace clang;

void lex(StringRef text, uint32_t from, llvm::function_ref<bool(const Lexeme&)> visit) {
  static const LangOptions language = [] {
    LangOptions options;
    options.LineComment = options.C99 = true;
    return options;
  }();
  Lexer lexer({}, language, text.begin(), text.begin() + from, text.end());
  lexer.SetCommentRetentionState(true);
  Token token;
  for (bool startsLine = false; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
    uint32_t end = lexer.getCurrentBufferOffset(), begin = end - token.getLength();
    // A directive may follow a comment on its line.
    startsLine |= token.isAtStartOfLine();
    if (!visit({{begin, end}, token.getKind(), text.slice(begin, end), startsLine}))
      return;
    startsLine &= token.is(tok::comment);
  }
}

Range wordAround(StringRef text, uint32_t offset) {
  Range word{offset, offset};
  while (word.begin > 0 && isAsciiIdentifierContinue(text[word.begin - 1]))
    --word.begin;
  while (word.end < text.size() && isAsciiIdentifierContinue(text[word.end]))
    ++word.end;
  return word;
}

Range preambleOf(StringRef text, uint32_t limit) {
  std::optional<uint32_t> begin;
  uint32_t end = 0, lineEnd = 0;
  StringRef directive;
  int depth = 0, depthAtEnd = 0;
  // The preamble also takes in the conditionals around its last #include, if they close in time.
  auto endLine = [&] {
    depth += directive.starts_with("if") - (directive == "endif");
    if (lineEnd <= limit && (directive == "include" || (end && depth < depthAtEnd))) {
      end = lineEnd;
      depthAtEnd = depth;
    }
    directive = "";
  };
  lex(text, 0, [&](const Lexeme& token) {
    if (token.kind == tok::comment)
      return true;
    if (token.startsLine) {
      endLine();
      begin = begin.value_or(token.begin);
      return token.startsDirective();
    }
    if (directive.empty())
      directive = token.text;
    lineEnd = token.end;
    return true;
  });
  endLine();
  return end ? Range{*begin, end} : Range();
}

std::optional<uint32_t> plainEndOfBody(StringRef text, uint32_t start) {
  if (start == 0 || text[start - 1] != '{')
    return std::nullopt;
  std::optional<uint32_t> close;
  int braces = 1, conditionals = 0;
  bool isDirective = false;
  lex(text, start, [&](const Lexeme& token) {
    if (std::exchange(isDirective, token.kind == tok::hash)) {
      conditionals += token.text.starts_with("if") - (token.text == "endif");
      return token.text.starts_with("if") || (token.text == "endif" && conditionals >= 0) ||
             (token.text.starts_with("el") && conditionals > 0) ||
             text.substr(token.begin).starts_with("pragma unroll");
    }
    braces += (token.kind == tok::l_brace) - (token.kind == tok::r_brace);
    // Macros and conditionals can hide braces, so the layout must agree with the count.
    bool looksLast = token.kind == tok::r_brace && text[token.begin - 1] == '\n';
    if (looksLast && braces == 0 && conditionals == 0)
      close = token.begin;
    return !looksLast && braces > 0;
  });
  return close;
}

std::string commentOn(StringRef text, uint32_t offset) {
  if (offset >= text.size())
    return "";
  Range line = lineAround(text, offset);
  auto lineBefore = [&](Range later) {
    size_t end = text.rfind('\n', later.begin);
    return end == StringRef::npos ? Range()
                                  : lineAround(text, end - (end && text[end - 1] == '\r'));
  };
  auto textOf = [&](Range range) { return text.slice(range.begin, range.end).rtrim(); };
  Range above = lineBefore(line);
  // The return type may have a line of its own.
  if (StringRef before = textOf(above);
      line.begin == offset && !before.empty() && before.find_first_of(";{}#/,") == StringRef::npos)
    above = lineBefore(above);

  StringRef comment;
  if (textOf(above).ends_with("*/")) {
    size_t begin = text.take_front(above.end).rfind("/*");
    if (begin != StringRef::npos && lineAround(text, begin).begin == begin)
      comment = text.slice(begin, above.end);
  } else {
    for (Range top = above; top.end && textOf(top).starts_with("//"); top = lineBefore(top))
      comment = text.slice(top.begin, above.end);
  }
  StringRef rest = text.slice(offset, line.end);
  if (comment.empty())
    comment = rest.substr(std::min(rest.find("//"), rest.find("/*")));

  std::string words;
  for (StringRef piece : llvm::split(comment.take_front(2000), '\n')) {
    piece = piece.trim().ltrim("/*!<");
    piece.consume_back("*/");
    words += piece.rtrim("*").trim().str() + "\n";
  }
  return StringRef(words).trim().str();
}

std::vector<Label> foldsOf(StringRef text) {
  std::vector<Label> folds;
  std::vector<uint32_t> braces, conditionals;
  auto close = [&](std::vector<uint32_t>& open, uint32_t end, const char* kind) {
    if (open.empty())
      return;
    folds.push_back({{{open.back(), end}}, kind});
    open.pop_back();
  };
  Lexeme previous;
  lex(text, 0, [&](const Lexeme& token) {
    if (token.kind == tok::comment) {
      bool continues = previous.kind == tok::comment && previous.startsLine &&
                       text.slice(previous.end, token.begin).count('\n') <= 1;
      if (continues)
        folds.back().end = token.end;
      else
        folds.push_back({{token}, "comment"});
    } else if (previous.startsDirective()) {
      if (token.text.starts_with("el") || token.text == "endif")
        close(conditionals, token.begin, "region");
      if (token.text.starts_with("el") || token.text.starts_with("if"))
        conditionals.push_back(token.begin);
    } else if (token.kind == tok::l_brace) {
      braces.push_back(token.begin);
    } else if (token.kind == tok::r_brace) {
      close(braces, token.begin, "");
    }
    previous = token;
    return true;
  });
  std::ranges::sort(folds, {}, &Range::begin);
  return folds;
}

} // namespace clscope::editor
