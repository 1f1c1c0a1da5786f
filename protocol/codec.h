#pragma once

// Converts between messages and JSON. See fields.h.

#include "protocol/failure.h"
#include "protocol/json.h"
#include "protocol/messages/source.h"

#include <boost/describe.hpp>
#include <boost/mp11.hpp>

#include <utility>

namespace clscope {

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;
template <class T>
concept Dictionary = std::same_as<T, std::map<std::string, typename T::mapped_type>>;
template <class T>
concept Message = boost::describe::has_describe_members<T>::value;
template <class T>
concept NamedEnum = boost::describe::has_describe_enumerators<T>::value;

/// Calls `visit` with each field's descriptor, which has a `name` and a `pointer`.
template <Message T> void forEachField(auto&& visit) {
  using namespace boost::describe;
  boost::mp11::mp_for_each<describe_members<T, mod_public | mod_inherited>>(visit);
}

constexpr std::string_view wireName(std::string_view name) {
  return name.ends_with('_') ? name.substr(0, name.size() - 1) : name;
}

template <NamedEnum T> std::string_view nameOf(T value) {
  return wireName(boost::describe::enum_to_string(value, "?"));
}

/// The names of a message's fields, or of an enumeration's values.
template <class T> std::vector<std::string_view> namesOf() {
  std::vector<std::string_view> names;
  auto add = [&](auto descriptor) { names.push_back(wireName(descriptor.name)); };
  if constexpr (NamedEnum<T>)
    boost::mp11::mp_for_each<boost::describe::describe_enumerators<T>>(add);
  else
    forEachField<T>(add);
  return names;
}

/// What users write is strict, so that a misspelt field is an error. LSP clients may send more.
enum class UnknownFields { refuse, ignore };

namespace codec {

/// A value being decoded, and the way to it for error messages.
struct Cursor {
  const Json& json;
  UnknownFields unknownFields;
  const Cursor* parent;
  std::string_view key;
  size_t index = 0;

  Cursor child(const Json& value, std::string_view name, size_t position = 0) const {
    return {value, unknownFields, this, name, position};
  }
  [[noreturn]] void expected(std::string_view what) const;
  void requireObject() const;
  void refuseUnknown(const std::vector<std::string_view>& fields) const;
  std::optional<Cursor> member(std::string_view name) const;
  size_t choice(const std::vector<std::string_view>& names) const;
  uint64_t wholeNumber(int64_t lowest, uint64_t highest) const;
};

void read(const Cursor& cursor, bool& value);
void read(const Cursor& cursor, double& value);
void read(const Cursor& cursor, std::string& value);
void read(const Cursor& cursor, MacroValue& value);
void read(const Cursor& cursor, Json& value);
void put(Json& object, std::string_view name, Json&& value);

template <class T> void read(const Cursor& cursor, T& value) {
  if constexpr (Message<T>) {
    cursor.requireObject();
    size_t known = 0;
    forEachField<T>([&](auto field) {
      if (auto member = cursor.member(wireName(field.name))) {
        read(*member, value.*field.pointer);
        ++known;
      }
    });
    if (cursor.unknownFields == UnknownFields::refuse && known != cursor.json.size())
      cursor.refuseUnknown(namesOf<T>());
  } else if constexpr (NamedEnum<T>) {
    value = T(cursor.choice(namesOf<T>()));
  } else if constexpr (std::is_enum_v<T>) {
    value = T(cursor.wholeNumber(0, INT32_MAX));
  } else if constexpr (Optional<T>) {
    if (!cursor.json.is_null())
      read(cursor, value.emplace());
  } else if constexpr (List<T>) {
    if (!cursor.json.is_array())
      cursor.expected("a list");
    value = T(cursor.json.size());
    for (size_t i = 0; i < value.size(); ++i)
      read(cursor.child(cursor.json[i], {}, i), value[i]);
  } else if constexpr (Dictionary<T>) {
    cursor.requireObject();
    for (const auto& [key, item] : cursor.json.template get_ref<const Json::object_t&>())
      read(cursor.child(item, key), value[key]);
  } else {
    static_assert(std::is_integral_v<T>, "list this type's fields with CLSCOPE_FIELDS");
    value = T(cursor.wholeNumber(std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
  }
}

} // namespace codec

/// An unset optional field is left out.
template <class T> Json encode(const T& value) {
  if constexpr (Message<T>) {
    Json object(Json::value_t::object);
    forEachField<T>([&](auto field) {
      codec::put(object, wireName(field.name), encode(value.*field.pointer));
    });
    return object;
  } else if constexpr (NamedEnum<T>) {
    return nameOf(value);
  } else if constexpr (Optional<T>) {
    return value ? encode(*value) : Json();
  } else if constexpr (List<T>) {
    Json list(Json::value_t::array);
    for (const auto& item : value)
      list.push_back(encode(item));
    return list;
  } else if constexpr (Dictionary<T>) {
    Json object(Json::value_t::object);
    for (const auto& [key, item] : value)
      object[key] = encode(item);
    return object;
  } else if constexpr (std::same_as<T, MacroValue>) {
    return static_cast<const std::string&>(value);
  } else {
    return value;
  }
}

/// An absent or null field keeps its default. A failure names `origin` and the field.
template <class T>
T decode(const Json& json, std::string_view origin = "the parameters",
         UnknownFields unknownFields = UnknownFields::refuse) {
  T value{};
  codec::read({json, unknownFields, nullptr, origin}, value);
  return value;
}

} // namespace clscope
