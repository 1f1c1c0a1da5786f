#include "protocol/codec.h"

#include <fmt/format.h>

#include <cmath>

namespace clscope::codec {
namespace {

std::string pathTo(const Cursor& cursor) {
  if (!cursor.parent)
    return "";
  std::string path = pathTo(*cursor.parent);
  if (cursor.parent->json.is_array())
    return fmt::format("{}[{}]", path, cursor.index);
  return fmt::format("{}{}{}", path, path.empty() ? "" : ".", cursor.key);
}

[[noreturn]] void refuse(const Cursor& cursor, std::string_view problem, std::string fix) {
  const Cursor* root = &cursor;
  while (root->parent)
    root = root->parent;
  fail(Blame::input, fmt::format("read {}", root->key),
       cursor.parent ? fmt::format("\"{}\" in {} {}", pathTo(cursor), root->key, problem)
                     : fmt::format("the whole of {} {}", root->key, problem),
       std::move(fix));
}

} // namespace

void Cursor::expected(std::string_view what) const {
  refuse(*this, fmt::format("is {:.60}, but must be {}", dumpJson(json), what),
         fmt::format("Give {}.", what));
}

void Cursor::requireObject() const {
  if (!json.is_object())
    expected("an object");
}

void Cursor::refuseUnknown(const std::vector<std::string_view>& fields) const {
  for (const auto& [name, value] : json.get_ref<const Json::object_t&>())
    if (name != "$schema" && !std::ranges::contains(fields, name))
      refuse(child(value, name), "is not a known field",
             fmt::format("Use one of: {}.", fmt::join(fields, ", ")));
}

std::optional<Cursor> Cursor::member(std::string_view name) const {
  auto found = json.find(name);
  if (found == json.end() || found->is_null())
    return std::nullopt;
  return child(*found, name);
}

size_t Cursor::choice(const std::vector<std::string_view>& names) const {
  auto found =
      json.is_string() ? std::ranges::find(names, json.get_ref<const std::string&>()) : names.end();
  if (found == names.end())
    expected(fmt::format("one of {}", fmt::join(names, ", ")));
  return found - names.begin();
}

uint64_t Cursor::wholeNumber(int64_t lowest, uint64_t highest) const {
  if (const auto* plain = json.get_ptr<const uint64_t*>();
      json.is_number_unsigned() && *plain <= highest)
    return *plain;
  // Writers such as Python's json module spell some whole numbers 1024.0 or 1e6.
  if (json.is_number()) {
    auto number = json.is_number_unsigned()  ? static_cast<long double>(json.get<uint64_t>())
                  : json.is_number_integer() ? static_cast<long double>(json.get<int64_t>())
                                             : json.get<long double>();
    if (number >= lowest && number <= highest && number == std::floor(number))
      return number < 0 ? json.get<int64_t>() : json.get<uint64_t>();
  }
  expected(fmt::format("a whole number from {} to {}", lowest, highest));
}

void read(const Cursor& cursor, bool& value) {
  if (!cursor.json.is_boolean())
    cursor.expected("true or false");
  value = cursor.json.get<bool>();
}

void read(const Cursor& cursor, double& value) {
  if (!cursor.json.is_number())
    cursor.expected("a number");
  value = cursor.json.get<double>();
}

void read(const Cursor& cursor, std::string& value) {
  if (!cursor.json.is_string())
    cursor.expected("a string");
  value = cursor.json.get<std::string>();
}

void read(const Cursor& cursor, MacroValue& value) {
  if (cursor.json.is_boolean())
    value = {cursor.json.get<bool>() ? "1" : "0"};
  else if (cursor.json.is_number())
    value = {dumpJson(cursor.json)};
  else
    read(cursor, static_cast<std::string&>(value));
}

void read(const Cursor& cursor, Json& value) { value = cursor.json; }

void put(Json& object, std::string_view name, Json&& value) {
  if (!value.is_null())
    object.get_ref<Json::object_t&>().emplace(name, std::move(value));
}

} // namespace clscope::codec
