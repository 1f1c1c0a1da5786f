#pragma once

#include "protocol/bytes.h"
#include "protocol/messages/kernel.h"

#include <cstring>

namespace clscope {

/// Calls `visit` with a zero of the C++ type for the scalar.
auto withType(Scalar scalar, auto&& visit) {
  switch (scalar) {
  case Scalar::int8:
    return visit(int8_t());
  case Scalar::uint8:
    return visit(uint8_t());
  case Scalar::int16:
    return visit(int16_t());
  case Scalar::uint16:
    return visit(uint16_t());
  case Scalar::int32:
    return visit(int32_t());
  case Scalar::uint32:
    return visit(uint32_t());
  case Scalar::int64:
    return visit(int64_t());
  case Scalar::uint64:
    return visit(uint64_t());
  case Scalar::float16:
    return visit(_Float16());
  case Scalar::float32:
    return visit(float());
  default:
    return visit(double());
  }
}

/// Packed structs leave scalars unaligned.
template <class T> T loadAt(const std::byte* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}
template <class T> void storeAt(std::byte* place, T value) {
  std::memcpy(place, &value, sizeof value);
}

/// Holds any scalar exactly.
long double loadNumber(Scalar scalar, const std::byte* place);
/// False if an integer type cannot hold the number, or if it overflows a floating-point one.
bool storeNumber(Scalar scalar, long double number, std::byte* place);
/// Reads a number as C spells it, suffixes, "nan" and "inf" included.
std::optional<long double> parseNumber(std::string text);

std::string formatScalar(Scalar scalar, const std::byte* place);
std::string formatValue(const ValueType& type, const std::byte* place);
/// Such as ".s2" or ".mass[1]".
std::string componentName(const Field& field, uint64_t component);

uint64_t componentCount(const ValueType& type);
/// Whether it is a scalar or a vector.
inline bool isPlain(const ValueType& type) {
  return type.fields.size() == 1 && type.fields[0].path.empty();
}

} // namespace clscope
