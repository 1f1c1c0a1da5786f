#include "server/launch/array.h"
#include "server/launch/literal.h"
#include "server/launch/scalars.h"

#include <fmt/format.h>

#include <charconv>
#include <utility>

namespace clscope {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

[[noreturn]] void refuse(std::string problem) {
  throw BadValue{std::move(problem), "Save an array of numbers with numpy.save."};
}

std::string codeOf(Scalar scalar) {
  return fmt::format("{}{}", isFloat(scalar) ? 'f' : isSigned(scalar) ? 'i' : 'u', sizeOf(scalar));
}

[[noreturn]] void damaged() { refuse("its header is damaged"); }

/// A value of Python's. Lists, tuples and dictionaries have items: for the last, keys and values.
struct Literal {
  std::string_view text;
  std::vector<Literal> items;

  const Literal& operator[](std::string_view key) const {
    for (size_t i = 0; i + 1 < items.size(); i += 2)
      if (items[i].text == key)
        return items[i + 1];
    damaged();
  }
};

Literal takeLiteral(std::string_view& rest, int depth = 0) {
  auto take = [&](size_t size) {
    if (size == 0 || size > rest.size() || depth > 64)
      damaged();
    return std::exchange(rest, rest.substr(size)).substr(0, size);
  };
  Literal literal;
  if (rest.find_first_of("([{") == 0) {
    for (take(1);; literal.items.push_back(takeLiteral(rest, depth + 1))) {
      rest.remove_prefix(std::min(rest.find_first_not_of(" ,:"), rest.size()));
      if (rest.find_first_of(")]}") == 0)
        break;
    }
  } else if (rest.find_first_of("'\"") == 0) {
    size_t end = 1;
    while (end < rest.size() && rest[end] != rest[0])
      end += rest[end] == '\\' ? 2 : 1;
    literal.text = take(end).substr(1);
  } else {
    return {take(rest.find_first_of(" ,:)]}"))};
  }
  take(1);
  return literal;
}

uint64_t countOf(std::string_view digits) {
  uint64_t number = 0;
  if (std::from_chars(digits.begin(), digits.end(), number).ec != std::errc())
    damaged();
  return number;
}

/// Of two sizes. No file is this large, and below it their sums cannot overflow.
uint64_t times(uint64_t a, uint64_t b) {
  if (a != 0 && b > (1ULL << 44) / a)
    refuse("its shape is impossibly large");
  return a * b;
}

/// Lays a dtype out as a list of fields.
struct Layout {
  void add(const Literal& dtype, uint64_t count) {
    if (!dtype.text.empty())
      return addScalars(dtype.text, count);
    for (; count > 0; --count) {
      spend();
      for (const Literal& member : dtype.items) {
        // Its name, its dtype, and a shape if it is an array.
        if (member.items.size() < 2)
          damaged();
        uint64_t repeats = 1;
        if (member.items.size() > 2)
          for (const Literal& size : member.items[2].items)
            repeats = times(repeats, countOf(size.text));
        spend();
        add(member.items[1], repeats);
      }
    }
  }

  /// From a code such as "<f4".
  void addScalars(std::string_view code, uint64_t count) {
    if (code.size() >= 3 && code[1] == 'V') {
      size += times(count, countOf(code.substr(2)));
      return;
    }
    std::string wanted(code.substr(1));
    if (wanted == "c8" || wanted == "c16") {
      wanted = wanted == "c8" ? "f4" : "f8";
      count *= 2;
    }
    auto scalar = Scalar::int8;
    for (; codeOf(scalar) != (wanted == "b1" ? "u1" : wanted); scalar = Scalar(int(scalar) + 1))
      if (scalar == Scalar::float64)
        refuse(fmt::format("its dtype, {:.20}, has no counterpart in OpenCL", code));
    fields.push_back({"", scalar, size, count});
    if (code[0] == '>')
      bigEndian.push_back(fields.back());
    size += times(count, sizeOf(scalar));
  }

  void spend() {
    if (++steps > 1 << 16)
      refuse("its records have too many members");
  }

  std::vector<Field> fields, bigEndian;
  uint64_t size = 0, steps = 0;
};

Bytes inCOrder(const Bytes& fortran, const std::vector<uint64_t>& shape, uint64_t itemSize) {
  Bytes ordered = Bytes::zeroed(fortran.span.size());
  uint64_t width = shape.back(), rows = fortran.span.size() / itemSize / width;
  // In blocks, so that both sides stay in the cache.
  constexpr uint64_t block = 64;
  for (uint64_t first = 0; first < width; first += block) {
    for (uint64_t from = 0; from < rows; ++from) {
      uint64_t to = 0;
      for (uint64_t rest = from; uint64_t size : std::span(shape).first(shape.size() - 1)) {
        to = to * size + rest % size;
        rest /= size;
      }
      for (uint64_t x = first; x < std::min(first + block, width); ++x)
        std::memcpy(&ordered.span[(to * width + x) * itemSize],
                    &fortran.span[(x * rows + from) * itemSize], itemSize);
    }
  }
  return ordered;
}

/// Splits the file into its header and its data.
Literal takeHeader(Bytes& file) {
  std::string_view text = file.text();
  if (!isNpy(file) || text.size() < 12)
    refuse("it is not a .npy file");
  size_t start = text[6] == 1 ? 10 : 12;
  size_t size = text[6] == 1 ? loadAt<uint16_t>(&file.span[8]) : loadAt<uint32_t>(&file.span[8]);
  if (size > 1 << 20 || start + size > text.size())
    damaged();
  file.span = file.span.subspan(start + size);
  return takeLiteral(text = text.substr(start, size));
}

} // namespace

bool isNpy(const Bytes& file) { return file.text().starts_with(magic); }

Array readNpy(const Bytes& file) {
  Array array{.bytes = file};
  Literal header = takeHeader(array.bytes);
  Layout item;
  item.add(header["descr"], 1);
  uint64_t size = item.size;
  for (const Literal& extent : header["shape"].items)
    size = times(size, array.shape.emplace_back(countOf(extent.text)));
  if (size == 0 || item.fields.empty())
    refuse("its array holds no numbers");
  if (array.shape.size() > 64)
    damaged();
  if (size != array.bytes.span.size())
    refuse(fmt::format(
        "it has {} bytes of data where its shape needs {}: it {}", array.bytes.span.size(), size,
        size > array.bytes.span.size() ? "is cut short" : "may hold several arrays"));

  if (header["fortran_order"].text == "True" && array.shape.size() > 1)
    array.bytes = inCOrder(array.bytes, array.shape, item.size);
  for (const Field& field : item.bigEndian) {
    withType(field.scalar, [&]<class T>(T) {
      for (uint64_t start = field.offset; start < size; start += item.size)
        for (uint64_t i = 0; i < field.count; ++i)
          std::ranges::reverse(array.bytes.span.subspan(start + i * sizeof(T), sizeof(T)));
    });
  }
  if (header["descr"].text.empty()) {
    array.record = {"record", item.size, item.fields};
  } else {
    array.scalar = item.fields[0].scalar;
    // A complex number is two.
    if (item.fields[0].count == 2)
      array.shape.push_back(2);
  }
  return array;
}

std::string npyHeader(const ValueType& type, const std::vector<uint64_t>& shape) {
  std::string dtype;
  uint64_t end = 0;
  auto padTo = [&](uint64_t offset) {
    if (offset > end)
      dtype += fmt::format("('', '|V{}'), ", offset - end);
  };
  for (const Field& field : type.fields) {
    padTo(field.offset);
    dtype += fmt::format("('{}', '<{}'{}), ", field.path.empty() ? "value" : field.path.substr(1),
                         codeOf(field.scalar),
                         field.count > 1 ? fmt::format(", ({},)", field.count) : "");
    end = field.offset + field.count * sizeOf(field.scalar);
  }
  padTo(type.size);
  dtype = isPlain(type) ? "'<" + codeOf(type.fields[0].scalar) + "'" : "[" + dtype + "]";
  std::string header = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({},), }}",
                                   dtype, fmt::join(shape, ", "));
  // Version 1 where the header fits, since it is all that some readers know.
  size_t lengthBytes = header.size() < 65000 ? 2 : 4;
  header += std::string(63 - (8 + lengthBytes + header.size()) % 64, ' ') + "\n";
  auto length = uint32_t(header.size());
  return std::string(magic) + char(lengthBytes / 2) + '\0' +
         std::string(reinterpret_cast<char*>(&length), lengthBytes) + header;
}

} // namespace clscope
