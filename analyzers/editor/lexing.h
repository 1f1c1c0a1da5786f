#pragma once

// What can be told from the text alone.

#include "protocol/messages/editor.h"

#include <clang/Lex/Lexer.h>

namespace clscope::editor {

struct Lexeme : Range {
  clang::tok::TokenKind kind = clang::tok::eof;
  llvm::StringRef text;
  bool startsLine = false;

  bool startsDirective() const { return startsLine && kind == clang::tok::hash; }
};

/// Calls `visit` with each token from an offset on, comments included, until it returns false. The
/// text must be followed by a zero byte.
void lex(llvm::StringRef text, uint32_t from, llvm::function_ref<bool(const Lexeme&)> visit);

/// The identifier that the offset is in or next to. It may be empty.
Range wordAround(llvm::StringRef text, uint32_t offset);

/// The directives at the top of a file, as far as the last #include before `limit`.
Range preambleOf(llvm::StringRef text, uint32_t limit);

/// The closing brace of the function body whose text is from `start` on, unless only preprocessing
/// could tell, or the body has directives that matter after it.
std::optional<uint32_t> plainEndOfBody(llvm::StringRef text, uint32_t start);

/// The comment that ends on the line before the offset's, or else follows on its line.
std::string commentOn(llvm::StringRef text, uint32_t offset);

std::vector<Label> foldsOf(llvm::StringRef text);

} // namespace clscope::editor
