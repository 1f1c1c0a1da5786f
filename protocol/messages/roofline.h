#pragma once

#include "protocol/messages/finding.h"

namespace clscope {

/// The most that a device was seen to do.
struct DevicePeaks {
  Origin origin = Origin::measured;
  /// Reading global memory that no cache holds.
  double bytesPerSecond = 0;
  /// In 32 bits. A multiply-add is two.
  double floatOperationsPerSecond = 0;
  double integerOperationsPerSecond = 0;
};
CLSCOPE_FIELDS(DevicePeaks, origin, bytesPerSecond, floatOperationsPerSecond,
               integerOperationsPerSecond)

CLSCOPE_ENUM(RooflineBound, memory, arithmetic)

/// A kernel's place under the roof min(peakOperationsPerSecond, intensity * peaks.bytesPerSecond).
struct Roofline {
  /// Counted work over measured time, held against a model.
  Origin origin = Origin::modelled;
  DevicePeaks peaks;
  /// Whether the operations are floating-point ones. In a kernel with none, they are integer ones.
  bool floatingPoint = true;
  double peakOperationsPerSecond = 0;
  uint64_t operations = 0;
  /// Requested from global memory and images, which is not DRAM traffic: caches serve some.
  uint64_t bytes = 0;
  /// Operations for each byte. Unset if there are no bytes.
  std::optional<double> intensity;
  double operationsPerSecond = 0;
  double bytesPerSecond = 0;
  /// The part of the roof that is above the kernel.
  RooflineBound bound = RooflineBound::memory;
  /// How much of that roof it reaches. Above 1 where caches serve its requests.
  double fraction = 0;
  /// What that means, in a sentence, and what to bear in mind.
  std::string summary;
  std::string caveat;
};
CLSCOPE_FIELDS(Roofline, origin, peaks, floatingPoint, peakOperationsPerSecond, operations, bytes,
               intensity, operationsPerSecond, bytesPerSecond, bound, fraction, summary, caveat)

} // namespace clscope
