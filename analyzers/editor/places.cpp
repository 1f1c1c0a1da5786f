#include "analyzers/editor/places.h"

#include "analyzers/frontend/diagnostics.h"
#include "analyzers/frontend/fpga.h"

namespace clscope::editor {

using namespace clang;

Places::Places(const Preprocessor& preprocessor, Focus focus)
    : sources(preprocessor.getSourceManager()), language(preprocessor.getLangOpts()),
      focus_(std::move(focus)),
      document_(preprocessor.getFileManager().getOptionalFileRef(focus_.path)) {}

const Places::File& Places::describe(FileID file) {
  auto [found, isNew] = files_.try_emplace(file);
  File& described = found->second;
  if (!isNew)
    return described;
  auto entry = sources.getFileEntryRefForID(file);
  if (!entry || entry->getName().ends_with("/opencl-c-base.h") ||
      entry->getName().starts_with(fpgaHeaderFolder))
    return described;
  if (entry->getName() == focus_.preamblePath())
    return described = {focus_.main, focus_.lead, !isIncluded()};
  bool isDocument = document_ && entry == document_;
  return described = {isDocument ? focus_.path : tidyPath(entry->getName()), 0, isDocument};
}

const std::string& Places::pathOf(SourceLocation location) {
  return describe(sources.getFileID(sources.getFileLoc(location))).path;
}

std::optional<Place> Places::token(SourceLocation location) {
  return span(CharSourceRange::getTokenRange(sources.getFileLoc(location)));
}

std::optional<Place> Places::span(CharSourceRange range) {
  if (range.isInvalid())
    return std::nullopt;
  CharSourceRange written = Lexer::makeFileCharRange(range, sources, language);
  if (written.isInvalid())
    written = Lexer::makeFileCharRange(sources.getExpansionRange(range), sources, language);
  if (written.isInvalid())
    return std::nullopt;
  auto [id, begin] = sources.getDecomposedLoc(written.getBegin());
  const File& file = describe(id);
  if (file.path.empty())
    return std::nullopt;
  return Place{{begin + file.shift, sources.getFileOffset(written.getEnd()) + file.shift},
               file.isDocument ? "" : file.path};
}

std::optional<uint32_t> Places::offset(SourceLocation location) {
  auto [id, offset] = sources.getDecomposedLoc(sources.getFileLoc(location));
  const File& file = describe(id);
  return file.isDocument ? std::optional(offset + file.shift) : std::nullopt;
}

std::optional<Range> Places::name(SourceLocation location, size_t length) {
  auto begin = offset(location);
  if (!begin)
    return std::nullopt;
  bool isWritten =
      location.isFileID() || sources.getSpellingLoc(location) == sources.getFileLoc(location);
  return Range{*begin, uint32_t(*begin + (isWritten ? length : 0))};
}

std::optional<Range> Places::includeOf(SourceLocation location) {
  while (location.isValid()) {
    auto [id, offset] = sources.getDecomposedExpansionLoc(location);
    if (const File& file = describe(id); file.isDocument) {
      Range line = lineAround(sources.getBufferData(id), offset);
      return Range{line.begin + file.shift, line.end + file.shift};
    }
    location = sources.getIncludeLoc(id);
  }
  return isIncluded() ? std::nullopt : std::optional(Range());
}

Range lineAround(StringRef text, uint32_t offset) {
  size_t begin = text.find_last_of("\r\n", offset) + 1;
  size_t end = std::min(text.find_first_of("\r\n", offset), text.size());
  return {uint32_t(std::min(text.find_first_not_of(" \t", begin), end)), uint32_t(end)};
}

} // namespace clscope::editor
