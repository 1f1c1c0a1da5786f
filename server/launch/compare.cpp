#include "server/launch/compare.h"

#include <cmath>

namespace clscope {
namespace {

Tolerance defaultFor(Scalar scalar) {
  if (!isFloat(scalar))
    return {};
  return {.relative = scalar == Scalar::float16 ? 2e-3 : scalar == Scalar::float32 ? 1e-5 : 1e-12};
}

/// The gap between neighbouring values of the type, around `value`.
double ulpAt(Scalar scalar, double value) {
  auto [digits, lowestExponent] = scalar == Scalar::float16   ? std::pair{11, -14}
                                  : scalar == Scalar::float32 ? std::pair{24, -126}
                                                              : std::pair{53, -1022};
  return std::ldexp(1.0, std::max(std::ilogb(value), lowestExponent) - digits + 1);
}

template <class T> double distance(T actual, T expected) {
  if constexpr (std::is_integral_v<T>)
    return double(uint64_t(std::max(actual, expected)) - uint64_t(std::min(actual, expected)));
  else if (actual == expected || (std::isnan(double(actual)) && std::isnan(double(expected))))
    return 0;
  else
    return std::abs(double(actual) - double(expected));
}

bool within(const Tolerance& tolerance, Scalar scalar, double error, double expected) {
  return std::isfinite(error) &&
         (error <= tolerance.absolute.value_or(0) ||
          error <= tolerance.relative.value_or(0) * std::abs(expected) ||
          (tolerance.ulp && isFloat(scalar) && error <= *tolerance.ulp * ulpAt(scalar, expected)));
}

} // namespace

Tolerance defaultTolerance(const ValueType& type) {
  auto field = std::ranges::find_if(type.fields, isFloat, &Field::scalar);
  return field == type.fields.end() ? Tolerance() : defaultFor(field->scalar);
}

Comparison compareData(const ValueType& type, const Bytes& actual, const Bytes& expected,
                       const std::optional<Tolerance>& tolerance,
                       const std::function<void(uint64_t)>& onMismatch) {
  constexpr size_t shown = 10;
  uint64_t count = actual.span.size() / type.size;
  Comparison result{.compared = count * componentCount(type),
                    .tolerance = tolerance.value_or(defaultTolerance(type))};
  if (actual.text() == expected.text())
    return result;
  for (const Field& field : type.fields) {
    Tolerance allowed = tolerance.value_or(defaultFor(field.scalar));
    size_t room = result.firstMismatches.size() + shown;
    withType(field.scalar, [&]<class T>(T) {
      for (uint64_t i = 0; i < count; ++i) {
        for (uint64_t j = 0; j < field.count; ++j) {
          uint64_t offset = i * type.size + field.offset + j * sizeof(T);
          const std::byte *got = &actual.span[offset], *want = &expected.span[offset];
          double error = distance(loadAt<T>(got), loadAt<T>(want));
          if (std::isfinite(error))
            result.maxAbsoluteError = std::max(result.maxAbsoluteError, error);
          if (error == 0 || within(allowed, field.scalar, error, double(loadAt<T>(want))))
            continue;
          ++result.mismatched;
          if (onMismatch)
            onMismatch(i);
          if (result.firstMismatches.size() < room)
            result.firstMismatches.push_back({i, componentName(field, j),
                                              formatScalar(field.scalar, got),
                                              formatScalar(field.scalar, want)});
        }
      }
    });
  }
  std::ranges::sort(result.firstMismatches, {},
                    [](const Mismatch& m) { return std::tie(m.index, m.component); });
  result.firstMismatches.resize(std::min(result.firstMismatches.size(), shown));
  return result;
}

} // namespace clscope
