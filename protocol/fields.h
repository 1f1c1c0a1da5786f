#pragma once

#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

// Messages are plain structs. Listing a struct's fields after it gives it an encoder, a decoder and
// a JSON Schema. A request also names its `method` and its `Result`.
#define CLSCOPE_FIELDS(Type, ...) BOOST_DESCRIBE_STRUCT(Type, (), (__VA_ARGS__))
#define CLSCOPE_FIELDS_WITH_BASE(Type, Base, ...) BOOST_DESCRIBE_STRUCT(Type, (Base), (__VA_ARGS__))

// Enumerators travel by name. A trailing underscore, for names that C++ reserves, is dropped.
#define CLSCOPE_ENUM(Type, ...) BOOST_DEFINE_ENUM_CLASS(Type, __VA_ARGS__)

namespace clscope {

/// A struct that users write by hand lists these as `help`, for editors to show from the schema.
struct FieldHelp {
  const char* field;
  const char* text;
};

} // namespace clscope
