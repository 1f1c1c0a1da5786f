#include "server/roofline/roofline.h"

#include <fmt/format.h>

namespace clscope {
namespace {

std::string summaryOf(const Roofline& place) {
  if (place.operations == 0 && place.bytes == 0)
    return "The kernel does no arithmetic and requests no global memory.";
  bool memory = place.bound == RooflineBound::memory;
  std::string reached =
      memory
          ? fmt::format("It requests {:.1f} GB/s, {:.1f}% of the device's bandwidth",
                        place.bytesPerSecond / 1e9, 100 * place.fraction)
          : fmt::format("It does {:.1f} G {} operations a second, {:.1f}% of the device's peak",
                        place.operationsPerSecond / 1e9,
                        place.floatingPoint ? "floating-point" : "integer", 100 * place.fraction);
  const char* meaning =
      place.fraction > 1.1 && memory ? "so caches serve much of what it requests"
      : place.fraction > 1.1 ? "so the compiler removed some of the work, or made it cheaper"
      : place.fraction < 0.5
          ? "so neither roof limits it: look to latency, access patterns or idle lanes"
      : memory ? "so memory limits it: move fewer bytes"
               : "so arithmetic limits it: do fewer operations";
  return fmt::format("{}, {}.", reached, meaning);
}

} // namespace

Roofline placeOnRoofline(const DevicePeaks& peaks, const Work& totals, uint64_t medianNs) {
  Roofline place{.peaks = peaks, .operations = totals.floatOperations + totals.specialOperations};
  place.floatingPoint = place.operations > 0 || totals.integerOperations == 0;
  if (!place.floatingPoint)
    place.operations = totals.integerOperations;
  place.peakOperationsPerSecond =
      place.floatingPoint ? peaks.floatOperationsPerSecond : peaks.integerOperationsPerSecond;
  place.bytes = totals.bytesMoved("global") + totals.bytesMoved("image");
  if (place.bytes > 0)
    place.intensity = double(place.operations) / double(place.bytes);

  double seconds = 1e-9 * double(std::max<uint64_t>(medianNs, 1));
  place.operationsPerSecond = double(place.operations) / seconds;
  place.bytesPerSecond = double(place.bytes) / seconds;
  double ofMemory = place.bytesPerSecond / peaks.bytesPerSecond;
  double ofArithmetic = place.operationsPerSecond / place.peakOperationsPerSecond;
  place.bound = ofMemory >= ofArithmetic ? RooflineBound::memory : RooflineBound::arithmetic;
  place.fraction = std::max(ofMemory, ofArithmetic);
  place.summary = summaryOf(place);
  place.caveat = "The bytes are those that the source requests, not DRAM traffic: caches serve "
                 "some, and scattered accesses fetch more. The peaks are for 32-bit arithmetic.";
  return place;
}

} // namespace clscope
