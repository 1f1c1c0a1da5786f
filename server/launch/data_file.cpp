#include "server/launch/data.h"
#include "server/launch/scalars.h"
#include "server/targets/session.h"
#include "server/workspace/files.h"

#include <fmt/format.h>

#include <sys/stat.h>

namespace clscope {
namespace {

/// Changes whenever the contents may have. What is too large for an agent to keep is not hashed.
std::string identityOf(const std::string& path) {
  struct stat info{};
  ::stat(path.c_str(), &info);
  if (info.st_size <= 256 << 20)
    return hashOf(mapFile(path).text());
  // A file this young could be written again within the same tick of the file system's clock.
  bool settled = std::time(nullptr) - info.st_ctim.tv_sec > 2;
  return fmt::format("{} {} {} {}.{} {}", info.st_dev, info.st_ino, info.st_size,
                     info.st_ctim.tv_sec, info.st_ctim.tv_nsec,
                     settled ? 0 : Clock::now().time_since_epoch().count());
}

/// The offset and the type of each scalar, in order.
std::vector<std::pair<uint64_t, Scalar>> scalarsOf(const ValueType& type) {
  std::vector<std::pair<uint64_t, Scalar>> scalars;
  for (const Field& field : type.fields)
    for (uint64_t i = 0; i < field.count; ++i)
      scalars.emplace_back(field.offset + i * sizeOf(field.scalar), field.scalar);
  return scalars;
}

std::string membersOf(const ValueType& type) {
  std::vector<std::string> members;
  for (const Field& field : type.fields)
    members.push_back(field.count == 1 ? std::string(nameOf(field.scalar))
                                       : fmt::format("{}[{}]", nameOf(field.scalar), field.count));
  return fmt::format("{:.200}", fmt::to_string(fmt::join(members, ", ")));
}

/// Moves the members of each record to where the device has them.
Bytes asElements(const Bytes& records, const ValueType& record, const ValueType& type) {
  // A record may name its padding, as PyOpenCL's 3-vectors do.
  if (record.size == type.size && std::ranges::includes(scalarsOf(record), scalarsOf(type)))
    return records;
  auto to = scalarsOf(type);
  auto from = componentCount(record) == to.size() ? scalarsOf(record) : decltype(to)();
  if (!std::ranges::equal(from, to, [](auto a, auto b) { return a.second == b.second; }))
    throw BadValue{fmt::format("its records hold {}, but {} holds {}", membersOf(record), type.name,
                               membersOf(type)),
                   "Give the dtype the struct's members, in order. A file written with --save has "
                   "the right dtype."};
  uint64_t count = records.span.size() / record.size;
  Bytes elements = Bytes::zeroed(count * type.size);
  for (uint64_t n = 0; n < count; ++n)
    for (size_t i = 0; i < to.size(); ++i)
      std::memcpy(&elements.span[n * type.size + to[i].first],
                  &records.span[n * record.size + from[i].first], sizeOf(to[i].second));
  return elements;
}

/// Lays `perElement` scalars of the array into each element, multiplied by `scale`.
Bytes converted(const Array& array, const ValueType& type, uint64_t perElement, long double scale) {
  Scalar from = *array.scalar, to = type.fields[0].scalar;
  uint64_t scalars = array.bytes.span.size() / sizeOf(from);
  Bytes bytes = Bytes::zeroed(scalars / perElement * type.size);
  for (uint64_t n = 0; n < scalars; ++n) {
    const std::byte* source = &array.bytes.span[n * sizeOf(from)];
    if (!storeNumber(to, loadNumber(from, source) * scale,
                     &bytes.span[n / perElement * type.size + n % perElement * sizeOf(to)]))
      throw BadValue{
          fmt::format("its value {} does not fit {}", formatScalar(from, source), type.name),
          "Save it with the argument's type."};
  }
  return bytes;
}

/// Gives the array the device's layout. `scale` is set where another type of scalar may convert.
Bytes laidOut(Array& array, const ValueType& type, std::optional<long double> scale) {
  if (!array.scalar)
    return asElements(array.bytes, array.record, type);
  if (!isPlain(type)) {
    bool uniform =
        std::ranges::all_of(type.fields, [&](auto& f) { return f.scalar == array.scalar; });
    if (array.scalar != Scalar::uint8 && !uniform)
      throw BadValue{
          fmt::format("it holds {}, not records like {}", nameOf(*array.scalar), type.name),
          "Use a structured dtype, or uint8 for raw bytes."};
    uint64_t row = array.shape.size() > 1 ? array.shape.back() : 0;
    array.shape.clear();
    // A row that has just the struct's members lacks its padding.
    if (uniform && row == componentCount(type))
      return asElements(array.bytes,
                        {"row", row * sizeOf(*array.scalar), {{"", *array.scalar, 0, row}}}, type);
    return array.bytes;
  }
  const Field& field = type.fields[0];
  if (array.scalar != field.scalar && !scale)
    throw BadValue{fmt::format("it holds {}, but {} needs {}", nameOf(*array.scalar), type.name,
                               nameOf(field.scalar)),
                   fmt::format("Save it as a.astype(numpy.{}).", nameOf(field.scalar))};
  uint64_t perElement = field.count == 3 && !array.shape.empty() ? array.shape.back() : field.count;
  if (field.count == 3 && perElement != 3 && perElement != 4)
    throw BadValue{fmt::format("it is not clear whether its {} are padded to four", type.name),
                   "Reshape it to (N, 3), or to (N, 4) if they are."};
  if (array.bytes.span.size() % (perElement * sizeOf(*array.scalar)) != 0)
    throw BadValue{fmt::format("its numbers do not make whole elements of {}", type.name),
                   fmt::format("Give {} for each element.", perElement)};
  if (array.scalar == field.scalar && perElement * sizeOf(field.scalar) == type.size)
    return array.bytes;
  return converted(array, type, perElement, scale.value_or(1));
}

} // namespace

Data dataOfFile(const std::string& path, const ValueType& type, bool convert) {
  auto read = [=](std::vector<uint64_t>& shape) {
    Bytes file = mapFile(path);
    bool isPng = hasExtension(path, ".png");
    if (!isPng && !hasExtension(path, ".npy") && !isNpy(file)) {
      for (const char* other : {".npz", ".csv", ".txt", ".json", ".jpg", ".jpeg"})
        if (hasExtension(path, other))
          throw BadValue{fmt::format("{} files are not read", other),
                         "Use .npy or .png. To pass its bytes as they are, name it .bin."};
      return file;
    }
    uint64_t components = componentCount(type);
    // A buffer of bytes takes all the channels; one of floats is a grey picture.
    Array array =
        isPng ? readPng(file, components > 2 ? std::min<uint64_t>(components, 4)
                                             : components == 1 && isFloat(type.fields[0].scalar))
              : readNpy(file);
    std::optional<long double> scale;
    if (isPng || convert)
      scale = !isPng || !isFloat(type.fields[0].scalar) ? 1
              : array.scalar == Scalar::uint8           ? 1 / 255.0L
                                                        : 1 / 65535.0L;
    Bytes bytes = laidOut(array, type, scale);
    shape = array.shape;
    return bytes;
  };
  Data data{.identity =
                hashOf(fmt::format("{} {} {}", identityOf(path), path, dumpJson(encode(type))))};
  try {
    Bytes bytes = read(data.shape);
    if (bytes.span.empty() || bytes.span.size() % type.size != 0)
      throw BadValue{fmt::format("its {} bytes are not a whole number of {}, at {} bytes each",
                                 bytes.span.size(), type.name, type.size),
                     "Check the file, and the argument's type."};
    data.count = bytes.span.size() / type.size;
    // The first use takes these bytes, so that they leave memory once they have been sent.
    data.load = [read, first = std::make_shared<Bytes>(bytes)] {
      std::vector<uint64_t> shape;
      return first->owner ? std::exchange(*first, {}) : read(shape);
    };
  } catch (BadValue& bad) {
    bad.problem = fmt::format("{}: {}", path, bad.problem);
    throw;
  }
  return data;
}

} // namespace clscope
