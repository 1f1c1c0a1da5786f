#pragma once

#include "server/launch/arguments.h"

namespace clscope {

struct PictureShape {
  uint64_t height, width, channels;
};

/// From the argument's own shape, or else from a two-dimensional launch that fits it.
std::optional<PictureShape> pictureShapeOf(const Argument& argument,
                                           const std::vector<uint64_t>& global);

/// Writes the argument's bytes as .npy, PNG or raw, by the path's extension.
void saveArgument(const Argument& argument, const Bytes& bytes, const std::string& path,
                  const std::vector<uint64_t>& global);

/// A small PNG as a data: URI, stretched to the data's range, with the `marked` elements in red.
std::string thumbnailOf(const Argument& argument, const Bytes& bytes, const PictureShape& shape,
                        const std::vector<bool>& marked);

} // namespace clscope
