#include "protocol/codec.h"
#include "protocol/messages/launch.h"

#include <gmock/gmock.h>

namespace clscope {
namespace {

using testing::HasSubstr;

std::string refusalOf(std::string_view text) {
  try {
    decode<Launch>(parseJson(text, "a.json"), "a.json");
  } catch (const Error& error) {
    return error.failure.cause;
  }
  return "accepted";
}

TEST(Codec, ReadsWhatPeopleWrite) {
  auto launch = decode<Launch>(parseJson("\xEF\xBB\xBF// note\r\n"
                                         R"({"global": [1e3, 2.0], "kernel": null,
                                             "defines": {"N": 4, "ON": true, "T": "int"}})",
                                         "a.json"));
  EXPECT_THAT(launch.global, testing::ElementsAre(1000, 2));
  EXPECT_FALSE(launch.kernel);
  EXPECT_EQ(encode(launch)["defines"], Json({{"N", "4"}, {"ON", "1"}, {"T", "int"}}));
}

TEST(Codec, NamesWhatIsWrong) {
  EXPECT_THAT(refusalOf(R"({"global": [4, -1]})"), HasSubstr("\"global[1]\" in a.json is -1"));
  EXPECT_THAT(refusalOf(R"({"local": [1.5]})"), HasSubstr("whole number"));
  EXPECT_THAT(refusalOf(R"({"tolerance": {"ulps": 1}})"), HasSubstr("\"tolerance.ulps\""));
  EXPECT_THAT(refusalOf("{\n\"a\": 1,\n}"), HasSubstr("line 3"));
  EXPECT_THAT(refusalOf(std::string(100000, '[')), HasSubstr("nests deeper"));
}

} // namespace
} // namespace clscope
