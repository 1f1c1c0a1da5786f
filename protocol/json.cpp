#include "protocol/json.h"

#include "protocol/failure.h"

#include <fmt/format.h>

namespace clscope {
namespace {

/// Copying and printing a value recurse, so depth must be bounded before it exists. The parser's
/// own callback could do that, but takes quadratic time over a list of objects.
struct ShallowBuilder : nlohmann::detail::json_sax_dom_parser<Json> {
  static constexpr int maxDepth = 200;

  using json_sax_dom_parser::json_sax_dom_parser;
  bool start_object(size_t size) { return descend(1) && json_sax_dom_parser::start_object(size); }
  bool start_array(size_t size) { return descend(1) && json_sax_dom_parser::start_array(size); }
  bool end_object() { return descend(-1) && json_sax_dom_parser::end_object(); }
  bool end_array() { return descend(-1) && json_sax_dom_parser::end_array(); }
  bool descend(int levels) { return (depth += levels) <= maxDepth; }

  int depth = 0;
};

} // namespace

Json parseJson(std::string_view text, const std::string& origin) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    fail(Blame::input, "read " + origin, origin + " is in UTF-16", "Save it as UTF-8.");
  try {
    Json json;
    ShallowBuilder builder(json);
    if (!Json::sax_parse(text, &builder, Json::input_format_t::json, /*strict=*/true,
                         /*ignore_comments=*/true))
      fail(Blame::input, "read " + origin,
           fmt::format("JSON nests deeper than {}", ShallowBuilder::maxDepth),
           "Flatten the value.");
    return json;
  } catch (const Json::exception& error) {
    std::string_view reason = error.what();
    reason.remove_prefix(reason.find("] ") + 2);
    fail(Blame::input, "read " + origin, fmt::format("{}: {:.300}", origin, reason),
         reason.contains("ill-formed UTF-8")
             ? "Save it as UTF-8."
             : "Correct the JSON there. Comments are allowed; trailing commas and single quotes "
               "are not.");
  }
}

Json parseMessagePack(std::string_view bytes) {
  // Json::from_msgpack ends by copying all that it has built.
  Json json;
  nlohmann::detail::json_sax_dom_parser builder(json);
  Json::sax_parse(bytes, &builder, Json::input_format_t::msgpack);
  return json;
}

std::string dumpJson(const Json& json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

} // namespace clscope
