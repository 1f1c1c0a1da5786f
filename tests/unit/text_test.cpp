#include "server/workspace/text.h"

#include <gmock/gmock.h>

#include <random>

namespace clscope {
namespace {

TEST(Text, PositionsAndOffsetsAgreeWithCounting) {
  // Each with its length in UTF-16. The last is Latin-1.
  const std::pair<std::string, uint32_t> characters[] = {
      {"a", 1}, {"\t", 1}, {"é", 1}, {"卷", 1}, {"🚀", 2}, {"\n", 0}, {"\r\n", 0}, {"\xE9", 1}};
  std::mt19937 random(1);
  for (std::string bytes : {"", "\xEF\xBB\xBF"}) {
    std::map<uint32_t, Position> places;
    for (Position at; places.size() < 2000;) {
      places[bytes.size()] = at;
      const auto& [character, units] = characters[random() % std::size(characters)];
      bytes += character;
      at = units ? Position{at.line, at.character + units} : Position{at.line + 1};
    }
    Text text(bytes);
    for (auto [offset, place] : places) {
      Position found = text.positionOf(offset, Units::utf16);
      ASSERT_EQ(std::pair(found.line, found.character), std::pair(place.line, place.character));
      ASSERT_EQ(text.offsetOf(place, Units::utf16), offset);
      ASSERT_EQ(text.offsetOf(text.positionOf(offset, Units::utf8), Units::utf8), offset);
    }
  }
}

} // namespace
} // namespace clscope
