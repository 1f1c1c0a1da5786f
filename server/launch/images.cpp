#include "server/launch/images.h"

#include "protocol/codec.h"
#include "server/launch/scalars.h"
#include "server/workspace/files.h"

#include <CL/cl.h>
#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

namespace clscope {
namespace {

struct ImageValue {
  std::vector<uint64_t> size;
  std::optional<std::string> order;
  std::optional<std::string> type;
  Json data = "zeros";
};
CLSCOPE_FIELDS(ImageValue, size, order, type, data)

struct ChannelOrder {
  const char* name;
  cl_channel_order code;
  unsigned channels;
};
constexpr ChannelOrder orders[] = {{"R", CL_R, 1},
                                   {"RG", CL_RG, 2},
                                   {"RGBA", CL_RGBA, 4},
                                   {"A", CL_A, 1},
                                   {"RA", CL_RA, 2},
                                   {"BGRA", CL_BGRA, 4},
                                   {"ARGB", CL_ARGB, 4},
                                   {"sRGBA", CL_sRGBA, 4},
                                   {"INTENSITY", CL_INTENSITY, 1},
                                   {"LUMINANCE", CL_LUMINANCE, 1}};

struct ChannelType {
  const char* name;
  cl_channel_type code;
  Scalar stored;
  /// What a kernel reads and writes it as.
  Scalar seen;
};
constexpr ChannelType types[] = {
    {"FLOAT", CL_FLOAT, Scalar::float32, Scalar::float32},
    {"HALF_FLOAT", CL_HALF_FLOAT, Scalar::float16, Scalar::float32},
    {"UNORM_INT8", CL_UNORM_INT8, Scalar::uint8, Scalar::float32},
    {"UNORM_INT16", CL_UNORM_INT16, Scalar::uint16, Scalar::float32},
    {"SNORM_INT8", CL_SNORM_INT8, Scalar::int8, Scalar::float32},
    {"SNORM_INT16", CL_SNORM_INT16, Scalar::int16, Scalar::float32},
    {"SIGNED_INT8", CL_SIGNED_INT8, Scalar::int8, Scalar::int32},
    {"SIGNED_INT16", CL_SIGNED_INT16, Scalar::int16, Scalar::int32},
    {"SIGNED_INT32", CL_SIGNED_INT32, Scalar::int32, Scalar::int32},
    {"UNSIGNED_INT8", CL_UNSIGNED_INT8, Scalar::uint8, Scalar::uint32},
    {"UNSIGNED_INT16", CL_UNSIGNED_INT16, Scalar::uint16, Scalar::uint32},
    {"UNSIGNED_INT32", CL_UNSIGNED_INT32, Scalar::uint32, Scalar::uint32}};

template <class Entry, size_t size>
const Entry& named(const Entry (&table)[size], const std::string& name, const char* what) {
  std::vector<std::string> names;
  for (const Entry& entry : table)
    if (boost::iequals(name, names.emplace_back(entry.name)) || name == "CL_" + names.back())
      return entry;
  throw BadValue{fmt::format("\"{}\" is not a channel {}", name, what),
                 fmt::format("Use one of: {}.", fmt::join(names, ", "))};
}

ImageValue imageValueOf(const Json& value) {
  if (value.is_object())
    return decode<ImageValue>(value, "the image");
  ImageValue image;
  if (value.is_array())
    throw BadValue{"a list does not give an image's size",
                   R"(Write WIDTHxHEIGHT, or {"size": [...], "data": [...]}.)"};
  std::string text = value.is_string() ? value.get<std::string>() : dumpJson(value);
  size_t colon = text.find(':');
  if (text.starts_with('@'))
    return {.data = text};
  parseCount(text.substr(0, colon), image.size);
  if (colon != text.npos)
    image.data = text.substr(colon + 1);
  return image;
}

/// Takes from a .npy or PNG file whatever the user left open.
void completeFromFile(ImageValue& image, const std::string& path, size_t rank, Scalar& stored,
                      Scalar seen) {
  bool isPng = hasExtension(path, ".png");
  if (!isPng && !hasExtension(path, ".npy"))
    return;
  Array array = isPng ? readPng(mapFile(path), 4) : readNpy(mapFile(path));
  if (!isPng || seen != Scalar::int32)
    stored = array.scalar.value_or(stored);
  if (!image.size.empty())
    return;
  uint64_t channels = array.shape.size() == rank + 1 ? array.shape.back() : 1;
  if (array.shape.size() < rank || array.shape.size() > rank + 1 || channels == 3 || channels > 4)
    throw BadValue{fmt::format("{} has the shape ({})", path, fmt::join(array.shape, ", ")),
                   fmt::format("This image needs {} sizes, then 1, 2 or 4 channels.", rank)};
  image.size.assign(array.shape.rend() - rank, array.shape.rend());
  image.order = image.order.value_or(orders[channels / 2].name);
}

} // namespace

size_t rankOf(ImageKind kind) {
  return kind >= ImageKind::image2dArray ? 3 : kind >= ImageKind::image1dArray ? 2 : 1;
}

Image imageOf(const Json& value, const Parameter& parameter, const std::string& seed) {
  ImageValue image = imageValueOf(value);
  size_t rank = rankOf(*parameter.image);
  Scalar seen = parameter.type.fields[0].scalar, stored = seen;
  if (auto* text = image.data.get_ptr<std::string*>(); text && text->starts_with('@'))
    completeFromFile(image, text->substr(1), rank, stored, seen);
  if (image.size.size() != rank)
    throw BadValue{fmt::format("this image needs {} sizes, not {}", rank, image.size.size()),
                   "Write WIDTHxHEIGHT[:FILL] or @FILE, with a depth or layers last."};

  const auto* suited = std::ranges::find_if(
      types, [&](const ChannelType& type) { return type.stored == stored && type.seen == seen; });
  if (!image.type && suited == std::end(types))
    throw BadValue{
        fmt::format("an image that is used as {} cannot hold {}", nameOf(seen), nameOf(stored)),
        fmt::format("Save it as a.astype(numpy.{}).", nameOf(seen))};
  const ChannelType& type = image.type ? named(types, *image.type, "type") : *suited;
  ChannelOrder order = named(orders, image.order.value_or("RGBA"), "order");
  ValueType pixel{fmt::format("{} {}", order.name, type.name),
                  order.channels * sizeOf(type.stored),
                  {{"", type.stored, 0, order.channels}}};

  std::vector<uint64_t> unused;
  uint64_t count = parseCount(fmt::to_string(fmt::join(image.size, ",")), unused);
  Data data = dataOf(image.data, pixel, {count, seed});
  if (data.count != count)
    throw BadValue{fmt::format("the data has {} pixels, but the image has {}", data.count, count),
                   "Correct the size, the order or the type."};
  data.shape.assign(image.size.rbegin(), image.size.rend());
  return {{*parameter.image, order.code, type.code, image.size}, pixel, data};
}

SamplerSpec samplerOf(const Json& value) {
  static const std::map<std::string, cl_addressing_mode> addressing{
      {"none", CL_ADDRESS_NONE},
      {"clamp_to_edge", CL_ADDRESS_CLAMP_TO_EDGE},
      {"clamp", CL_ADDRESS_CLAMP},
      {"repeat", CL_ADDRESS_REPEAT},
      {"mirrored_repeat", CL_ADDRESS_MIRRORED_REPEAT}};
  SamplerSpec sampler{false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST};
  std::vector<std::string> words;
  boost::split(words, boost::to_lower_copy(dumpJson(value)), boost::is_any_of("\"[],| "));
  for (std::string& word : words) {
    for (const char* prefix : {"clk_", "address_", "filter_", "_coords_true"})
      boost::erase_first(word, prefix);
    if (addressing.contains(word))
      sampler.addressing = addressing.at(word);
    else if (word == "linear")
      sampler.filter = CL_FILTER_LINEAR;
    else if (word == "normalized")
      sampler.normalized = true;
    else if (!word.empty() && word != "nearest" && word != "normalized_coords_false")
      throw BadValue{fmt::format("\"{:.60}\" does not describe a sampler", word),
                     "Join with commas: nearest or linear; none, clamp, clamp_to_edge, repeat or "
                     "mirrored_repeat; and normalized, if wanted."};
  }
  return sampler;
}

} // namespace clscope
