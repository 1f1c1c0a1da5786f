#include "server/launch/scalars.h"

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <cmath>

namespace clscope {

long double loadNumber(Scalar scalar, const std::byte* place) {
  return withType(scalar, [&]<class T>(T) { return static_cast<long double>(loadAt<T>(place)); });
}

bool storeNumber(Scalar scalar, long double number, std::byte* place) {
  return withType(scalar, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      bool fits = number >= std::numeric_limits<T>::min() &&
                  number <= std::numeric_limits<T>::max() && number == std::floor(number);
      storeAt(place, fits ? T(number) : T());
      return fits;
    } else {
      storeAt(place, T(number));
      return std::isinf(number) || !std::isinf(double(T(number)));
    }
  });
}

std::optional<long double> parseNumber(std::string text) {
  boost::trim(text);
  if (text == "true" || text == "false")
    return text == "true";
  char* end = nullptr;
  long double number = std::strtold(text.c_str(), &end);
  if (end == text.c_str() || std::strspn(end, "fFhHuUlL") != std::strlen(end))
    return std::nullopt;
  // Rounding twice, through long double, could miss the nearest double.
  return number == std::floor(number) ? number : std::strtod(text.c_str(), nullptr);
}

std::string formatScalar(Scalar scalar, const std::byte* place) {
  return withType(scalar, [&]<class T>(T) {
    if constexpr (std::same_as<T, _Float16>)
      return fmt::format("{:.5g}", float(loadAt<T>(place)));
    else
      return fmt::format("{}", +loadAt<T>(place));
  });
}

std::string formatValue(const ValueType& type, const std::byte* place) {
  constexpr size_t most = 16;
  std::vector<std::string> parts;
  for (const Field& field : type.fields)
    for (uint64_t i = 0; i < field.count && parts.size() <= most; ++i)
      parts.push_back(
          parts.size() == most
              ? "…"
              : formatScalar(field.scalar, place + field.offset + i * sizeOf(field.scalar)));
  return parts.size() == 1 ? parts[0] : fmt::format("({})", fmt::join(parts, ", "));
}

std::string componentName(const Field& field, uint64_t component) {
  if (field.count == 1)
    return field.path;
  return field.path.empty() ? fmt::format(".s{:x}", component)
                            : fmt::format("{}[{}]", field.path, component);
}

uint64_t componentCount(const ValueType& type) {
  uint64_t count = 0;
  for (const Field& field : type.fields)
    count += field.count;
  return count;
}

} // namespace clscope
