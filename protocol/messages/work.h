#pragma once

#include "protocol/fields.h"

namespace clscope {

CLSCOPE_ENUM(Space, global, local, constant, private_, image)

/// As the source asks for it, before any optimisation. Caches may serve some of the bytes.
struct Work {
  uint64_t integerOperations = 0;
  uint64_t floatOperations = 0;
  /// Calls of sin, exp, sqrt and their like.
  uint64_t specialOperations = 0;
  /// By address space.
  std::map<std::string, uint64_t> bytesRead;
  std::map<std::string, uint64_t> bytesWritten;

  bool operator==(const Work&) const = default;

  /// Read and written.
  uint64_t bytesMoved(const std::string& space) const {
    auto in = [&](const auto& bytes) { return bytes.contains(space) ? bytes.at(space) : 0; };
    return in(bytesRead) + in(bytesWritten);
  }

  void add(const Work& more, uint64_t times = 1) {
    integerOperations += more.integerOperations * times;
    floatOperations += more.floatOperations * times;
    specialOperations += more.specialOperations * times;
    for (const auto& [space, bytes] : more.bytesRead)
      bytesRead[space] += bytes * times;
    for (const auto& [space, bytes] : more.bytesWritten)
      bytesWritten[space] += bytes * times;
  }
};
CLSCOPE_FIELDS(Work, integerOperations, floatOperations, specialOperations, bytesRead, bytesWritten)

} // namespace clscope
