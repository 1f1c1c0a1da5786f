#pragma once

#include "analyzers/symbolic/behaviour.h"

namespace clscope::analysis {

/// Fills in `cost`, `lines` and `loops`.
void countInstructions(const Kernel& kernel, const Behaviour& behaviour, KernelAnalysis& analysis);

/// One access as the first wave makes it.
struct WaveAccess {
  const Access* access;
  AccessPattern pattern;
};
/// For each access to global or local memory in the source, its costliest instance.
std::vector<WaveAccess> accessesOfWave(const Behaviour& behaviour, const DeviceProfile& profile);

/// The most 32-bit values that are live at once.
RegisterUse estimateRegisters(const Kernel& kernel);

/// The bytes of the arrays in this memory whose sizes are known.
inline uint64_t bytesIn(Memory memory, const Behaviour& behaviour) {
  uint64_t total = 0;
  for (const Array& array : behaviour.arrays)
    total += array.memory == memory ? array.bytes.value_or(0) : 0;
  return total;
}

} // namespace clscope::analysis
