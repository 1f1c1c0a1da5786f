#include "analyzers/checks/hints.h"

#include <numeric>

namespace clscope::analysis {

void checkDeviceLimits(const CostedKernel& costed, std::vector<Finding>& findings) {
  const DeviceProfile& profile = costed.profile;
  const Signature& kernel = costed.kernel.signature;
  auto limit = [&](uint64_t needed, std::optional<uint64_t> allowed, const char* what) {
    if (allowed && needed > *allowed)
      findings.push_back({kernel, "device-limit", Severity::warning,
                          fmt::format("`{}` needs {} {}, but {} allows {}", kernel.name, needed,
                                      what, profile.name, *allowed)});
  };
  const auto& local = costed.kernel.facts.local;
  limit(std::reduce(local.begin(), local.end(), uint64_t(1), std::multiplies()),
        profile.maxWorkGroupSize, "work-items in a group");
  limit(bytesIn(Memory::local, costed.behaviour), profile.localMemoryBytes,
        "bytes of local memory");
  for (const Array& array : costed.behaviour.arrays)
    if (array.memory == Memory::constant)
      limit(array.bytes.value_or(0), profile.constantMemoryBytes, "bytes in one constant buffer");
}

} // namespace clscope::analysis
