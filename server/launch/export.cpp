#include "server/launch/export.h"

#include "server/launch/assume.h"
#include "server/launch/scalars.h"
#include "server/workspace/files.h"

#include <boost/beast/core/detail/base64.hpp>

#include <cmath>

namespace clscope {
namespace {

/// The n-th scalar of a buffer of scalars or vectors.
const std::byte* scalarAt(const ValueType& type, const Bytes& bytes, uint64_t n) {
  const Field& field = type.fields[0];
  return &bytes.span[n / field.count * type.size + n % field.count * sizeOf(field.scalar)];
}

void saveNpy(const Argument& argument, Bytes bytes, const std::string& path) {
  const ValueType& type = argument.type;
  uint64_t components = isPlain(type) ? componentCount(type) : 1;
  std::vector<uint64_t> shape = argument.shape;
  if (productOf(shape) != argument.count() * components || shape.empty()) {
    if (productOf(shape) != argument.count() || shape.empty())
      shape = {argument.count()};
    if (components > 1)
      shape.push_back(components);
  }
  if (components == 3) {
    size_t packed = type.size / 4 * 3;
    Bytes padded = std::exchange(bytes, Bytes::zeroed(argument.count() * packed));
    for (uint64_t i = 0; i < argument.count(); ++i)
      std::memcpy(&bytes.span[i * packed], &padded.span[i * type.size], packed);
  }
  writeAtomically(path, {npyHeader(type, shape), bytes.text()});
}

/// Floats run from 0 to 1. Integers are kept as far as they fit.
void savePng(const Argument& argument, const Bytes& bytes, const std::string& path,
             const PictureShape& shape) {
  Scalar from = argument.type.fields[0].scalar;
  Scalar to = from == Scalar::uint16 ? from : Scalar::uint8;
  double highest = to == Scalar::uint8 ? 255 : 65535;
  uint64_t samples = shape.height * shape.width * shape.channels;
  Array pixels{
      to, {shape.height, shape.width, shape.channels}, Bytes::zeroed(samples * sizeOf(to))};
  for (uint64_t n = 0; n < samples; ++n) {
    double value =
        loadNumber(from, scalarAt(argument.type, bytes, n)) * (isFloat(from) ? highest : 1);
    storeNumber(to, std::round(std::clamp(value, 0.0, highest)),
                &pixels.bytes.span[n * sizeOf(to)]);
  }
  writeAtomically(path, {encodePng(pixels)});
}

} // namespace

std::optional<PictureShape> pictureShapeOf(const Argument& argument,
                                           const std::vector<uint64_t>& global) {
  uint64_t scalars = argument.count() * componentCount(argument.type);
  for (auto shape : {argument.shape, std::vector(global.rbegin(), global.rend())}) {
    if (shape.size() < 2 || !isPlain(argument.type))
      continue;
    uint64_t pixels = shape[0] * shape[1];
    if (scalars % pixels == 0 && scalars >= pixels && scalars <= 4 * pixels)
      return PictureShape{shape[0], shape[1], scalars / pixels};
  }
  return std::nullopt;
}

void saveArgument(const Argument& argument, const Bytes& bytes, const std::string& path,
                  const std::vector<uint64_t>& global) {
  if (hasExtension(path, ".npy"))
    saveNpy(argument, bytes, path);
  else if (hasExtension(path, ".png"))
    savePng(argument, bytes, path, pictureShapeOf(argument, global).value());
  else
    writeAtomically(path, {bytes.text()});
}

std::string thumbnailOf(const Argument& argument, const Bytes& bytes, const PictureShape& shape,
                        const std::vector<bool>& marked) {
  uint64_t step = (std::max(shape.width, shape.height) + 511) / 512;
  uint64_t height = (shape.height + step - 1) / step, width = (shape.width + step - 1) / step;
  std::vector<double> samples;
  double lowest = 0, highest = 0;
  for (uint64_t n = 0; n < height * width * 3; ++n) {
    uint64_t pixel = (n / 3 / width * shape.width + n / 3 % width) * step;
    double value = loadNumber(
        argument.type.fields[0].scalar,
        scalarAt(argument.type, bytes, pixel * shape.channels + (shape.channels < 3 ? 0 : n % 3)));
    samples.push_back(std::isfinite(value) ? value : 0);
    lowest = std::min(lowest, samples.back());
    highest = std::max(highest, samples.back());
  }
  Array pixels{Scalar::uint8, {height, width, 3}, Bytes::zeroed(samples.size())};
  auto colours = pixels.bytes.as<uint8_t>();
  std::ranges::transform(samples, colours.begin(), [&](double value) {
    return highest > lowest ? uint8_t((value - lowest) / (highest - lowest) * 255) : 0;
  });
  for (uint64_t i = 0; i < marked.size(); ++i) {
    uint64_t pixel = i * componentCount(argument.type) / shape.channels;
    if (marked[i])
      std::ranges::copy(
          std::array<uint8_t, 3>{255, 0, 0},
          &colours[3 * (pixel / shape.width / step * width + pixel % shape.width / step)]);
  }
  namespace base64 = boost::beast::detail::base64;
  std::string png = encodePng(pixels), encoded(base64::encoded_size(png.size()), '\0');
  base64::encode(encoded.data(), png.data(), png.size());
  return "data:image/png;base64," + encoded;
}

} // namespace clscope
