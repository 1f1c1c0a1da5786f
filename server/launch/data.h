#pragma once

#include "server/launch/array.h"
#include "server/launch/literal.h"

#include <functional>

namespace clscope {

/// The contents of a buffer or an image, made only when wanted.
struct Data {
  /// In elements.
  uint64_t count = 0;
  /// Where the source has one, outermost first. The last may count an element's scalars.
  std::vector<uint64_t> shape;
  /// Equal only for equal contents.
  std::string identity;
  /// One element, if all are the same.
  std::string element;
  std::function<Bytes()> load;
};

struct DataOptions {
  /// For a fill that gives no count, or a list that is to be repeated.
  std::optional<uint64_t> count;
  /// Tells one argument's random numbers from another's.
  std::string seed;
  /// Whether a .npy file of another numeric type is converted, not refused.
  bool convert = false;
};

/// Reads "COUNT[:FILL]", "@FILE" or a list, and with `options.count`, also a bare FILL. Throws
/// BadValue.
Data dataOf(const Json& value, const ValueType& type, const DataOptions& options = {});

/// The data of a .npy, PNG or raw file.
Data dataOfFile(const std::string& path, const ValueType& type, bool convert);

bool hasExtension(const std::string& path, const char* extension);
/// Reads "4096", or "640x480" as its product. `sizes` receives the factors.
uint64_t parseCount(const std::string& text, std::vector<uint64_t>& sizes);

} // namespace clscope
