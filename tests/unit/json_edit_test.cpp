#include "server/workspace/json_edit.h"

#include <gmock/gmock.h>

namespace clscope {
namespace {

TEST(JsonEdit, ChangesOnlyTheMember) {
  std::pair<const char*, const char*> cases[] = {
      {R"({})", R"({"d": {"X": 1}})"},
      {"// Mine.", "// Mine.\n{\n  \"d\": {\n    \"X\": 1\n  }\n}\n"},
      {"{\r\n\t\"a\": \"}\\\"\" // \"d\": {\r\n}",
       "{\r\n\t\"a\": \"}\\\"\", // \"d\": {\r\n\t\"d\": {\r\n\t  \"X\": 1\r\n\t}\r\n}"},
      {R"({"a":{"d":[0]},"d":{ "Y":2 }})", R"({"a":{"d":[0]},"d":{ "Y":2, "X": 1 }})"},
      {R"({"d": /**/ {"X":[1,{}]/* } */}})", R"({"d": /**/ {"X":1/* } */}})"},
      {R"({"d":null})", R"({"d":{"X": 1}})"}};
  for (auto [before, after] : cases) {
    std::string text = before;
    setMember(text, {"d", "X"}, 1);
    EXPECT_EQ(text, after);
  }
}

TEST(JsonEdit, AppendsToAList) {
  std::string text = R"({"l": [1 /* , */]})";
  appendItem(text, "l", 2);
  appendItem(text, "m", 3);
  EXPECT_EQ(text, R"({"l": [1, /* , */ 2], "m": [3]})");
}

} // namespace
} // namespace clscope
