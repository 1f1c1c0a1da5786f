#pragma once

#include "protocol/messages/editor.h"

#include <clang/Lex/Preprocessor.h>

namespace clscope::editor {

/// Which files a parse is about.
struct Focus {
  /// The document.
  std::string path;
  /// The file that Clang is given: the document, or one that includes it.
  std::string main;
  /// Where, in the main file, the text of the preamble starts.
  uint32_t lead = 0;

  /// A preamble is compiled under a name of its own, so that it outlives edits before it.
  std::string preamblePath() const { return main.substr(0, main.rfind('/')) + "/<preamble>"; }
};

/// Turns Clang's locations into offsets in the user's files.
class Places {
public:
  Places(const clang::Preprocessor& preprocessor, Focus focus);

  /// The token there; for text from a macro's body, where the macro is used. Nothing for what
  /// Clang or the options declare.
  std::optional<Place> token(clang::SourceLocation location);
  std::optional<Place> span(clang::CharSourceRange range);
  /// As token(), but only in the document, and cheaper.
  std::optional<uint32_t> offset(clang::SourceLocation location);
  /// The name there, if it is in the document. Empty if a macro's body supplied it.
  std::optional<Range> name(clang::SourceLocation location, size_t length);
  /// The line of the document that includes the location's file, directly or not. Empty for a
  /// prelude, and nothing for a file that the document does not bring in.
  std::optional<Range> includeOf(clang::SourceLocation location);
  /// The file, by its path even if it is the document. Empty as token() is.
  const std::string& pathOf(clang::SourceLocation location);
  bool isDocument(clang::FileID file) { return describe(file).isDocument; }
  bool isIncluded() const { return focus_.main != focus_.path; }

  const clang::SourceManager& sources;
  const clang::LangOptions& language;

private:
  struct File {
    std::string path;
    uint32_t shift = 0;
    bool isDocument = false;
  };
  const File& describe(clang::FileID file);

  Focus focus_;
  clang::OptionalFileEntryRef document_;
  std::map<clang::FileID, File> files_;
};

/// The line around the offset, without its indentation and its line break.
Range lineAround(llvm::StringRef text, uint32_t offset);

} // namespace clscope::editor
