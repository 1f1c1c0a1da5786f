#include "server/launch/literal.h"

#include "protocol/codec.h"
#include "server/launch/scalars.h"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

namespace clscope {
namespace {

long double numberOf(const Json& value) {
  if (value.is_number_unsigned())
    return value.get<uint64_t>();
  if (value.is_number_integer())
    return value.get<int64_t>();
  if (value.is_number() || value.is_boolean())
    return value.is_boolean() ? value.get<bool>() : value.get<double>();
  if (auto number = value.is_string() ? parseNumber(value) : std::nullopt)
    return *number;
  throw BadValue{fmt::format("{:.60} is not a number", dumpJson(value)),
                 "Write a number such as 3, -2.5, 1e-6, 0xff, nan or inf."};
}

/// Appends scalars to a growing list of elements.
class Writer {
public:
  explicit Writer(const ValueType& type) : type_(type) {}

  void write(const Json& value) {
    if (value.is_array()) {
      for (const Json& item : value)
        write(item);
    } else if (value.is_object() && atBoundary()) {
      bytes.resize(bytes.size() + type_.size);
      writeMember(value, "");
    } else {
      if (atBoundary())
        bytes.resize(bytes.size() + type_.size);
      store(type_.fields.at(field_), component_, value);
      if (++component_ == type_.fields[field_].count) {
        component_ = 0;
        field_ = (field_ + 1) % type_.fields.size();
      }
    }
  }

  bool atBoundary() const { return field_ == 0 && component_ == 0; }
  std::string bytes;

private:
  void writeMember(const Json& value, const std::string& path) {
    auto field = std::ranges::find(type_.fields, path, &Field::path);
    if (field != type_.fields.end() && !value.is_object()) {
      ValueType member{type_.name + path,
                       field->count * sizeOf(field->scalar),
                       {{"", field->scalar, 0, field->count}}};
      bytes.replace(bytes.size() - type_.size + field->offset, member.size, valueOf(value, member));
    } else if (value.is_structured()) {
      for (const auto& item : value.items())
        writeMember(item.value(), value.is_array() ? fmt::format("{}[{}]", path, item.key())
                                                   : path + "." + item.key());
    } else {
      std::vector<std::string> members;
      for (const Field& known : type_.fields)
        members.push_back(known.path);
      throw BadValue{fmt::format("{} has no scalar member {}", type_.name, path),
                     isPlain(type_) ? "Give a number or a list."
                                    : fmt::format("It has: {}.", fmt::join(members, ", "))};
    }
  }

  void store(const Field& field, uint64_t component, const Json& value) {
    char* place =
        &bytes[bytes.size() - type_.size + field.offset + component * sizeOf(field.scalar)];
    if (!storeNumber(field.scalar, numberOf(value), reinterpret_cast<std::byte*>(place)))
      throw BadValue{fmt::format("{} does not fit {}{}, which is {}", dumpJson(value), type_.name,
                                 field.path, nameOf(field.scalar)),
                     isFloat(field.scalar) ? "Give a number in that type's range."
                                           : "Give a whole number in that type's range."};
  }

  const ValueType& type_;
  size_t field_ = 0;
  uint64_t component_ = 0;
};

} // namespace

Json structured(const Json& value) {
  if (!value.is_string())
    return value;
  std::string text = boost::trim_copy(value.get<std::string>());
  if (text.starts_with('{') || text.starts_with('[')) {
    try {
      return parseJson(text, "the value");
    } catch (const Error& error) {
      throw BadValue{error.failure.cause, error.failure.fix};
    }
  }
  if (!text.contains(',') || text.find_first_of("@:") != text.npos)
    return text;
  std::vector<std::string> items;
  return boost::split(items, boost::trim_copy_if(text, boost::is_any_of("()")),
                      boost::is_any_of(","));
}

std::string elementsOf(const Json& list, const ValueType& type) {
  Writer writer(type);
  writer.write(list);
  if (writer.bytes.empty() || !writer.atBoundary())
    throw BadValue{fmt::format("the list does not make whole elements of {}", type.name),
                   fmt::format("Give {} numbers for each element.", componentCount(type))};
  return std::move(writer.bytes);
}

std::string valueOf(const Json& value, const ValueType& type) {
  std::string bytes =
      elementsOf(value.is_structured() ? value : Json(componentCount(type), value), type);
  if (bytes.size() != type.size)
    throw BadValue{
        fmt::format("{} values are given for one {}", bytes.size() / type.size, type.name),
        fmt::format("Give {} number(s).", componentCount(type))};
  return bytes;
}

} // namespace clscope
