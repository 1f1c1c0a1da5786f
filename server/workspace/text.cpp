#include "server/workspace/text.h"

#include <bit>

namespace clscope {

Text::Text(std::string bytes, int64_t version) : bytes_(std::move(bytes)), version_(version) {
  // Editors do not count a byte order mark.
  lineStarts_.push_back(bytes_.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  for (uint32_t i = 0, surplus = 0; i < bytes_.size(); ++i) {
    if (bytes_[i] == '\n' || (bytes_[i] == '\r' && bytes_[i + 1] != '\n'))
      lineStarts_.push_back(i + 1);
    else if (uint32_t length = uint8_t(bytes_[i]) < 0xC0 ? 1 : lengthOfCharacter(i); length > 1)
      wide_.push_back({i, i + length, surplus += length - (length == 4 ? 2 : 1)});
  }
}

uint32_t Text::endOfLine(uint32_t line) const {
  if (size_t(line) + 1 >= lineStarts_.size())
    return bytes_.size();
  uint32_t end = lineStarts_[line + 1] - 1;
  return end - (end > lineStarts_[line] && bytes_[end - 1] == '\r');
}

/// A byte that does not start a UTF-8 sequence, as in Latin-1, is a character.
uint32_t Text::lengthOfCharacter(uint32_t offset) const {
  int length = std::countl_one(uint8_t(bytes_[offset]));
  for (int i = 1; i < length; ++i)
    if ((bytes_[offset + i] & 0xC0) != 0x80)
      return 1;
  return std::max(length, 1);
}

uint32_t Text::offsetOf(Position position, Units units) const {
  if (position.line >= lineStarts_.size())
    return bytes_.size();
  uint32_t offset = lineStarts_[position.line], end = endOfLine(position.line);
  if (units == Units::utf8)
    return offset + std::min(position.character, end - offset);
  for (uint32_t counted = 0; counted < position.character && offset < end;) {
    uint32_t length = lengthOfCharacter(offset);
    counted += length == 4 ? 2 : 1;
    offset += length;
  }
  return offset;
}

Position Text::positionOf(uint32_t offset, Units units) const {
  offset = std::clamp<uint32_t>(offset, lineStarts_[0], bytes_.size());
  auto start = std::ranges::upper_bound(lineStarts_, offset) - 1;
  return {uint32_t(start - lineStarts_.begin()),
          unitsBefore(offset, units) - unitsBefore(*start, units)};
}

uint32_t Text::unitsBefore(uint32_t offset, Units units) const {
  auto next = std::ranges::lower_bound(wide_, offset, {}, &Wide::start);
  if (units == Units::utf8 || next == wide_.begin())
    return offset;
  return std::max(offset, next[-1].end) - next[-1].surplus;
}

uint32_t Text::endOfWord(uint32_t offset) const {
  if (offset >= bytes_.size() || bytes_[offset] == '\n' || bytes_[offset] == '\r')
    return offset;
  uint32_t end = offset;
  while (std::isalnum(uint8_t(bytes_[end])) || bytes_[end] == '_')
    ++end;
  return end > offset ? end : offset + lengthOfCharacter(offset);
}

} // namespace clscope
