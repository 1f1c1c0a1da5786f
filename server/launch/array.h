#pragma once

#include "protocol/bytes.h"
#include "protocol/messages/kernel.h"

namespace clscope {

/// The contents of a .npy or PNG file, in C order and this machine's byte order.
struct Array {
  /// Unset for records.
  std::optional<Scalar> scalar;
  std::vector<uint64_t> shape;
  Bytes bytes;
  /// For records: how the file lays one out.
  ValueType record;
};

bool isNpy(const Bytes& file);

/// These throw BadValue.
Array readNpy(const Bytes& file);
/// Shaped height, width, channels. `channels` is 1, 3 or 4, or 0 for those of the file.
Array readPng(const Bytes& file, unsigned channels);

/// What comes before the data in a .npy file. A struct is a record; otherwise `shape` counts
/// scalars.
std::string npyHeader(const ValueType& type, const std::vector<uint64_t>& shape);
/// From 8-bit or 16-bit samples, shaped height, width, channels.
std::string encodePng(const Array& pixels);

} // namespace clscope
