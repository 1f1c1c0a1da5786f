#pragma once

#include "protocol/messages/finding.h"

#include <memory>

namespace clscope {

/// As in LSP: both count from 0.
struct Position {
  uint32_t line = 0;
  uint32_t character = 0;
};
CLSCOPE_FIELDS(Position, line, character)

/// What a Position's `character` counts.
enum class Units { utf8, utf16 };

/// One version of a file. Conversions clamp what lies outside it.
class Text {
public:
  explicit Text(std::string bytes, int64_t version = 0);

  const std::string& bytes() const { return bytes_; }
  int64_t version() const { return version_; }
  uint32_t offsetOf(Position position, Units units) const;
  uint32_t offsetOf(const Location& location) const {
    return offsetOf({std::max(location.line, 1U) - 1, std::max(location.column, 1U) - 1},
                    Units::utf8);
  }
  Position positionOf(uint32_t offset, Units units) const;
  /// Where the line's text ends, before its line break.
  uint32_t endOfLine(uint32_t line) const;
  /// The end of the word at the offset, or else of the character there.
  uint32_t endOfWord(uint32_t offset) const;

private:
  /// A character of several bytes, with how many more bytes than UTF-16 units there are to its end.
  struct Wide {
    uint32_t start, end, surplus;
  };

  uint32_t lengthOfCharacter(uint32_t offset) const;
  uint32_t unitsBefore(uint32_t offset, Units units) const;

  std::string bytes_;
  int64_t version_;
  std::vector<uint32_t> lineStarts_;
  /// So that a position on a very long line is found as quickly as any.
  std::vector<Wide> wide_;
};

using SharedText = std::shared_ptr<const Text>;

} // namespace clscope
