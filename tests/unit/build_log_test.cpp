#include "server/targets/build_log.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace clscope {
namespace {

std::string firstFindingOf(const std::string& log) {
  PreparedSource source{.lines = {{2, {"/a.cl", 1}}, {10, {"/b c.h", 1}}, {20, {"/a.cl", 7}}}};
  Finding found = findingsOfBuild({.log = log}, source).at(0);
  return fmt::format("{}:{}:{} {}", found.file, found.line, found.column, found.message);
}

// The last four forms are written after those vendors' public bug reports, not run on their
// drivers.
TEST(BuildLog, EveryFormLandsOnTheUsersFile) {
  const std::pair<const char*, const char*> cases[] = {
      {"error: /b c.h:3:5 <Spelling=/a.cl:1:2>: no", "/b c.h:3:5 no"},
      {"/a.cl:8:2: error: no\r\n  x\n  ^", "/a.cl:8:2 no"},
      {"ptxas fatal: no", "/a.cl:1:1 the build failed:\nptxas fatal: no"},
      {"<source>:12:4: error: no", "/b c.h:3:4 no"},
      {"BC-src-code:21:9: fatal error: no", "/a.cl:8:9 no"},
      {R"("/tmp/OCL1.cl", line 3: error: no)", "/a.cl:2:1 no"},
      {"(11:0) : error : no", "/b c.h:2:1 no"}};
  for (auto [log, expected] : cases)
    EXPECT_EQ(firstFindingOf(log), expected);
}

} // namespace
} // namespace clscope
