#pragma once

#include "protocol/messages/agent.h"
#include "server/launch/data.h"

namespace clscope {

struct Image {
  ImageSpec spec;
  /// How a pixel is stored.
  ValueType pixel;
  Data data;
};

/// Reads "@FILE", "WIDTHxHEIGHT[:FILL]" or `{size, order, type, data}`. Throws BadValue.
Image imageOf(const Json& value, const Parameter& parameter, const std::string& seed);

/// How many sizes an image has, counting an array's layers.
size_t rankOf(ImageKind kind);

/// Reads words such as "clamp_to_edge,linear", or OpenCL's CLK_ flags. Throws BadValue.
SamplerSpec samplerOf(const Json& value);

} // namespace clscope
