#include "analyzers/frontend/flatten.h"

#include "analyzers/frontend/diagnostics.h"

#include <clang/Lex/Preprocessor.h>
#include <fmt/format.h>

namespace clscope {

using namespace clang;

class Flattener::Writer {
public:
  Writer(const Flattener& flattener, PreparedSource& prepared)
      : flattener_(flattener), sources_(flattener.preprocessor_.getSourceManager()),
        prepared_(prepared) {}

  void append(StringRef text) {
    prepared_.text += text;
    line_ += text.count('\n');
  }

  void appendFile(FileID file) {
    StringRef text = sources_.getBufferData(file);
    unsigned position = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    resumeAt(file, position);
    for (const Edit& edit : editsOf(file)) {
      append(text.slice(position, edit.begin));
      position = edit.end;
      append(edit.text);
      if (edit.included.isValid()) {
        append("\n");
        appendFile(edit.included);
        resumeAt(file, position);
      } else {
        append(std::string(text.slice(edit.begin, edit.end).count('\n'), '\n'));
      }
    }
    append(text.substr(position));
    // Two, in case the file ends in a backslash.
    append("\n\n");
  }

  ArrayRef<Edit> editsOf(FileID file) const {
    auto found = flattener_.edits_.find(file);
    return found == flattener_.edits_.end() ? ArrayRef<Edit>() : ArrayRef(found->second);
  }

private:
  void resumeAt(FileID file, unsigned offset) {
    SourceLocation location = sources_.getComposedLoc(file, offset);
    PresumedLoc presumed = sources_.getPresumedLoc(location);
    append(fmt::format("#line {} \"{}\"\n", presumed.getLine(),
                       Lexer::Stringify(tidyPath(presumed.getFilename()))));
    prepared_.lines.push_back({line_, locate(sources_, location)});
  }

  const Flattener& flattener_;
  const SourceManager& sources_;
  PreparedSource& prepared_;
  uint32_t line_ = 1;
};

void Flattener::write(const CompileOptions& options, PreparedSource& prepared) const {
  Writer writer(*this, prepared);
  // Not passed as -D, since drivers disagree on quotes and spaces in options.
  for (const auto& [name, value] : options.defines)
    writer.append(fmt::format("#define {} {}\n", name, value.c_str()));
  for (const Edit& prelude : writer.editsOf(preprocessor_.getPredefinesFileID()))
    if (prelude.included.isValid())
      writer.appendFile(prelude.included);
  writer.appendFile(preprocessor_.getSourceManager().getMainFileID());
}

Flattener::Edit Flattener::directiveAt(SourceLocation hash) const {
  const SourceManager& sources = preprocessor_.getSourceManager();
  auto [file, offset] = sources.getDecomposedLoc(hash);
  StringRef text = sources.getBufferData(file);
  Lexer lexer(sources.getLocForStartOfFile(file), preprocessor_.getLangOpts(), text.begin(),
              text.begin() + offset, text.end());
  lexer.setParsingPreprocessorDirective(true);
  Token token;
  do
    lexer.LexFromRawLexer(token);
  while (!token.isOneOf(tok::eod, tok::eof));
  return {offset, sources.getFileOffset(token.getLocation())};
}

void Flattener::InclusionDirective(SourceLocation hash, const Token&, StringRef, bool,
                                   CharSourceRange, OptionalFileEntryRef file, StringRef, StringRef,
                                   const Module*, bool, SrcMgr::CharacteristicKind kind) {
  if (file && kind == SrcMgr::C_User)
    edits_[preprocessor_.getSourceManager().getFileID(hash)].push_back(directiveAt(hash));
}

void Flattener::FileChanged(SourceLocation start, FileChangeReason reason,
                            SrcMgr::CharacteristicKind kind, FileID) {
  const SourceManager& sources = preprocessor_.getSourceManager();
  FileID file = sources.getFileID(start);
  // A line marker, as in preprocessed text, also counts as entering a file.
  if (reason != EnterFile || kind != SrcMgr::C_User || start != sources.getLocForStartOfFile(file))
    return;
  if (SourceLocation directive = sources.getIncludeLoc(file); directive.isValid())
    if (auto& edits = edits_[sources.getFileID(sources.getExpansionLoc(directive))]; !edits.empty())
      edits.back().included = file;
}

void Flattener::PragmaDirective(SourceLocation hash, PragmaIntroducerKind kind) {
  if (kind != PIK_HashPragma)
    return;
  const SourceManager& sources = preprocessor_.getSourceManager();
  StringRef text = sources.getBufferData(sources.getFileID(hash));
  Edit edit = directiveAt(hash);
  if (text.slice(edit.begin, edit.end).split("pragma").second.ltrim().starts_with("once"))
    edits_[sources.getFileID(hash)].push_back(edit);
}

void Flattener::HasInclude(SourceLocation name, StringRef, bool, OptionalFileEntryRef file,
                           SrcMgr::CharacteristicKind) {
  if (!file || !name.isFileID())
    return;
  auto [id, offset] = preprocessor_.getSourceManager().getDecomposedLoc(name);
  StringRef text = preprocessor_.getSourceManager().getBufferData(id);
  size_t begin = text.take_front(offset).rfind("__has_include");
  if (begin != StringRef::npos)
    edits_[id].push_back({unsigned(begin), unsigned(text.find(')', offset) + 1), {}, "1"});
}

} // namespace clscope
