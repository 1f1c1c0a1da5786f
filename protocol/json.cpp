#include "protocol/json.h"

#include "protocol/failure.h"

#include <fmt/format.h>

namespace clscope {

Json parseJson(std::string_view text, const std::string& origin) {
  // Copying and printing a value recurse, so depth must be bounded before it exists.
  constexpr int maxDepth = 200;
  auto limitDepth = [&](int depth, Json::parse_event_t, Json&) {
    if (depth > maxDepth)
      fail(Blame::input, "read " + origin, fmt::format("JSON nests deeper than {}", maxDepth),
           "Flatten the value.");
    return true;
  };
  try {
    return Json::parse(text, limitDepth, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    std::string_view reason = error.what();
    reason.remove_prefix(reason.find("] ") + 2);
    fail(
        Blame::input, "read " + origin, fmt::format("{}: {:.300}", origin, reason),
        "Correct the JSON there. Comments are allowed; trailing commas and single quotes are not.");
  }
}

std::string dumpJson(const Json& json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

} // namespace clscope
