#include "server/observe/vendor_counters.h"

#include "protocol/opencl_errors.h"

#include "protocol/intel_fpga.h"

#include <fmt/format.h>

namespace clscope {
namespace {

const char* causeOf(int32_t status, bool emulated) {
  if (emulated)
    return "the emulator has no hardware counters. They need a board, and a binary from aoc "
           "-profile=autorun";
  if (status == CL_OUT_OF_RESOURCES)
    return "the runtime could not write profile.mon. Its working folder must be writable, and "
           "ACL_RUNTIME_PROFILING_ACTIVE must be 1";
  if (status == CL_INVALID_KERNEL_NAME || status == CL_PROFILING_INFO_NOT_AVAILABLE)
    return "the binary has no counters in its autorun kernels. Compile it with aoc "
           "-profile=autorun";
  return "the runtime does not take this device or program";
}

} // namespace

VendorCounters describeVendorCounters(int32_t status, uint32_t readings, bool emulated,
                                      const std::optional<std::string>& file,
                                      const std::string& binary) {
  std::vector<std::string> sentences;
  if (status != CL_SUCCESS)
    sentences.push_back(fmt::format("{} returned {}: {}.", intel_fpga::counterFunction,
                                    openClErrorName(status), causeOf(status, emulated)));
  else if (!file)
    sentences.push_back(fmt::format("{} succeeded, but the runtime wrote no {}.",
                                    intel_fpga::counterFunction, intel_fpga::counterFile));
  if (file)
    sentences.push_back(
        fmt::format("Intel's own counters are in {0}. To open them, run "
                    "\"aocl profile -x {1} -no-run {0}\", and import the profile.json "
                    "that it writes into VTune.",
                    *file, binary));
  return {readings, file, fmt::to_string(fmt::join(sentences, " "))};
}

} // namespace clscope
