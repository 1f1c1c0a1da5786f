#pragma once

#include "server/launch/arguments.h"

#include <set>

namespace clscope {

/// The parts of a launch that the user left open.
struct Assumed {
  bool global = false;
  bool local = false;
  std::set<std::string> arguments;
  /// Of several kernels, the sizes that were assumed for each.
  std::vector<std::string> steps;

  /// As the flags that would give them.
  std::vector<std::string> flags(const Signature& kernel, const Launch& launch) const;
};

/// Completes the launch from the kernel's signature and from the arguments that were `given`.
Assumed assumeTheRest(Launch& launch, const Signature& kernel,
                      const std::map<std::string, Argument>& given, const Device& device,
                      uint64_t maxWorkGroupSize);

inline uint64_t productOf(const std::vector<uint64_t>& sizes) {
  uint64_t product = 1;
  for (uint64_t size : sizes)
    if (__builtin_mul_overflow(product, size, &product))
      return UINT64_MAX;
  return product;
}

} // namespace clscope
