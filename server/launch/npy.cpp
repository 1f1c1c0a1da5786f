#include "server/launch/array.h"
#include "server/launch/literal.h"
#include "server/launch/scalars.h"

#include <fmt/format.h>

#include <regex>

namespace clscope {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

[[noreturn]] void refuse(std::string problem) {
  throw BadValue{std::move(problem), "Save an array of numbers with numpy.save."};
}

std::string codeOf(Scalar scalar) {
  return fmt::format("{}{}", isFloat(scalar) ? 'f' : isSigned(scalar) ? 'i' : 'u', sizeOf(scalar));
}

Scalar scalarOf(char kind, int size) {
  std::string code = kind == 'b'   ? "u1"
                     : kind == 'c' ? fmt::format("f{}", size / 2)
                                   : fmt::format("{}{}", kind, size);
  for (int scalar = 0; scalar <= int(Scalar::float64); ++scalar)
    if (codeOf(Scalar(scalar)) == code)
      return Scalar(scalar);
  refuse(fmt::format("its dtype, {}{}, has no counterpart in OpenCL", kind, size));
}

std::vector<std::smatch> matchesOf(const std::string& text, const std::regex& pattern) {
  return {std::sregex_iterator(text.begin(), text.end(), pattern), {}};
}

Bytes inCOrder(const Bytes& fortran, const std::vector<uint64_t>& shape, uint64_t count) {
  Bytes ordered = Bytes::zeroed(fortran.span.size());
  size_t itemSize = fortran.span.size() / count;
  for (uint64_t from = 0; from < count; ++from) {
    uint64_t to = 0;
    for (uint64_t rest = from; uint64_t size : shape) {
      to = to * size + rest % size;
      rest /= size;
    }
    std::memcpy(&ordered.span[to * itemSize], &fortran.span[from * itemSize], itemSize);
  }
  return ordered;
}

/// Splits the file into its header, which is a Python literal, and its data.
std::string takeHeader(Bytes& file) {
  std::string_view text = file.text();
  if (!text.starts_with(magic) || text.size() < 12)
    refuse("it is not a .npy file");
  size_t start = text[6] == 1 ? 10 : 12;
  size_t size = text[6] == 1 ? loadAt<uint16_t>(&file.span[8]) : loadAt<uint32_t>(&file.span[8]);
  // NumPy has the same limit.
  if (size > 10000 || start + size > text.size())
    refuse("its header is damaged");
  file.span = file.span.subspan(start + size);
  return std::string(text.substr(start, size));
}

} // namespace

Array readNpy(const Bytes& file) {
  static const std::regex dtype(R"('([<>|=])([a-zA-Z])(\d{0,9}))"), number(R"(\d{1,18})"),
      shapeEntry(R"('shape': *\(([^)]*)\))");
  Array array{.bytes = file};
  std::string header = takeHeader(array.bytes);
  auto dtypes = matchesOf(header, dtype);
  std::smatch shape;
  if (dtypes.empty() || !std::regex_search(header, shape, shapeEntry))
    refuse("its header is damaged");
  uint64_t count = 1;
  for (std::string sizes = shape[1]; const auto& size : matchesOf(sizes, number))
    if (__builtin_mul_overflow(count, array.shape.emplace_back(std::stoull(size[0])), &count))
      refuse("its shape is impossibly large");
  if (count == 0)
    refuse("its array is empty");

  bool isRecord = header.find("'descr': [") != header.npos, bigEndian = false;
  for (const auto& member : dtypes) {
    bigEndian |= member[1] == ">";
    if (member[2] != "V" || !isRecord)
      array.members.push_back(scalarOf(member.str(2)[0], std::stoi("0" + member.str(3))));
  }
  array.members.erase(std::unique(array.members.begin(), array.members.end()), array.members.end());
  size_t size = array.bytes.span.size();
  size_t itemSize = isRecord ? size / count : std::stoull(dtypes[0][3]);
  if (size / count != itemSize || size % count != 0 || size == 0)
    refuse(fmt::format("its {} bytes of data do not match its shape: it may be cut short", size));
  if (isRecord && bigEndian)
    throw BadValue{"its records are big-endian",
                   "Convert with a.astype(a.dtype.newbyteorder('<'))."};

  if (header.find("'fortran_order': True") != header.npos)
    array.bytes = inCOrder(array.bytes, array.shape, count);
  if (isRecord)
    return array;
  array.scalar = array.members[0];
  if (dtypes[0][2] == "c")
    array.shape.push_back(2);
  for (size_t i = 0, step = sizeOf(*array.scalar); bigEndian && i < size; i += step)
    std::ranges::reverse(array.bytes.span.subspan(i, step));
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
