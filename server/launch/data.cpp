#include "server/launch/data.h"

#include "server/launch/scalars.h"
#include "server/targets/session.h"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <cmath>

namespace clscope {
namespace {

/// SplitMix64: any place in the stream can be had at once, and is the same on every machine.
uint64_t randomAt(uint64_t seed, uint64_t index) {
  uint64_t bits = seed + index * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// `generate(T(), n)` gives the n-th scalar of the buffer.
Bytes generated(const ValueType& type, uint64_t count, auto generate) {
  Bytes bytes = Bytes::zeroed(count * type.size);
  uint64_t components = componentCount(type), first = 0;
  for (const Field& field : type.fields) {
    withType(field.scalar, [&]<class T>(T) {
      std::byte* start = bytes.span.data() + field.offset;
      if (field.count * sizeof(T) == type.size)
        for (uint64_t n = 0, end = count * components; n < end; ++n)
          storeAt<T>(start + n * sizeof(T), generate(T(), n));
      else
        for (uint64_t i = 0; i < count; ++i)
          for (uint64_t j = 0; j < field.count; ++j)
            storeAt<T>(start + i * type.size + j * sizeof(T),
                       generate(T(), i * components + first + j));
    });
    first += field.count;
  }
  return bytes;
}

/// Floats are in [0, 1). Integers are below the count, so they can index a buffer as long.
Bytes randomFill(const ValueType& type, uint64_t count, uint64_t seed) {
  return generated(type, count, [=]<class T>(T, uint64_t n) {
    uint64_t bits = randomAt(seed, n);
    if constexpr (std::is_integral_v<T>) {
      uint64_t highest = std::min<uint64_t>(count - 1, std::numeric_limits<T>::max());
      return T((__uint128_t(bits) * (highest + 1)) >> 64);
    } else {
      constexpr int digits = sizeof(T) == 2 ? 11 : sizeof(T) == 4 ? 24 : 53;
      return T(double(int64_t(bits >> (64 - digits))) / double(1ULL << digits));
    }
  });
}

Data repeated(const std::string& elements, const ValueType& type, uint64_t count) {
  if (elements.size() / type.size > count)
    throw BadValue{fmt::format("the list has {} elements, which is more than {}",
                               elements.size() / type.size, count),
                   "Shorten the list."};
  uint64_t size = count * type.size;
  return {.count = count,
          .identity = fmt::format("{} {}", hashOf(elements), size),
          .element = elements.size() == type.size ? elements : "",
          .load = [=] {
            Bytes bytes = Bytes::zeroed(size);
            for (uint64_t done = 0; done < size; done += elements.size())
              elements.copy(&bytes.as<char>()[done], size - done);
            return bytes;
          }};
}

Data filled(const std::string& fill, const ValueType& type, uint64_t count,
            const std::string& seed) {
  if (fill == "zeros")
    return repeated(std::string(type.size, '\0'), type, count);
  if (parseNumber(fill))
    return repeated(valueOf(fill, type), type, count);
  Data data{
      count, {}, hashOf(fmt::format("{} {} {} {}", fill, count, seed, dumpJson(encode(type))))};
  if (fill == "random")
    data.load =
        std::bind(randomFill, type, count, std::stoull(hashOf(seed).substr(16), nullptr, 16));
  else if (fill == "range")
    data.load = [=] { return generated(type, count, []<class T>(T, int64_t n) { return T(n); }); };
  else
    throw BadValue{fmt::format("\"{:.60}\" is not a fill", fill),
                   "Use random, zeros, range or a number."};
  return data;
}

} // namespace

bool hasExtension(const std::string& path, const char* extension) {
  return boost::iends_with(path, extension);
}

uint64_t parseCount(const std::string& text, std::vector<uint64_t>& sizes) {
  std::vector<std::string> factors{text};
  if (!text.starts_with("0x"))
    boost::split(factors, text, boost::is_any_of("x,"));
  long double count = 1;
  for (const std::string& factor : factors) {
    long double size = parseNumber(factor).value_or(0);
    count *= size;
    // No device has this much memory, and below it sizes in bytes cannot overflow.
    if (!(size >= 1) || size != std::floor(size) || count > 0x1p44L)
      throw BadValue{
          fmt::format("\"{:.60}\" is not a count from 1 to 2^44", text),
          "For a pointer write COUNT, COUNT:FILL, @FILE or a list, such as 4096:random."};
    sizes.push_back(uint64_t(size));
  }
  return uint64_t(count);
}

Data dataOf(const Json& value, const ValueType& type, const DataOptions& options) {
  if (value.is_array()) {
    std::string elements = elementsOf(value, type);
    return repeated(elements, type, options.count.value_or(elements.size() / type.size));
  }
  std::string text = value.is_string() ? value.get<std::string>() : dumpJson(value);
  if (text.starts_with('@'))
    return dataOfFile(text.substr(1), type, options.convert);
  size_t colon = text.find(':');
  if (colon == text.npos && options.count)
    return filled(text, type, *options.count, options.seed);
  std::vector<uint64_t> sizes;
  uint64_t count = parseCount(text.substr(0, colon), sizes);
  Data data =
      filled(colon == text.npos ? "zeros" : text.substr(colon + 1), type, count, options.seed);
  if (sizes.size() > 1)
    data.shape.assign(sizes.rbegin(), sizes.rend());
  return data;
}

} // namespace clscope
