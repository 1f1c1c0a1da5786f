#pragma once

#include "protocol/fields.h"

namespace clscope {

/// What one compute unit can keep resident.
struct UnitCapacity {
  uint32_t waves = 1;
  uint32_t groups = 1;
  /// The unit's waves and registers are split evenly between this many schedulers.
  uint32_t schedulers = 1;
  /// 32-bit registers for each lane of one scheduler, and the step in which they are handed out.
  uint32_t registers = 1;
  uint32_t registerStep = 1;
  uint64_t localMemoryBytes = 0;
};
CLSCOPE_FIELDS(UnitCapacity, waves, groups, schedulers, registers, registerStep, localMemoryBytes)

CLSCOPE_ENUM(Backend, amdgcn, nvptx)

/// What static analysis knows of a device. A limit that is unset is not checked.
struct DeviceProfile {
  std::string name;
  std::string description;
  std::optional<Backend> backend;
  /// The back end's name for the device, such as gfx1030 or sm_90.
  std::optional<std::string> processor;
  uint32_t addressBits = 64;
  bool fp64 = true;
  /// Whether its compiler reads Intel's dialect for FPGAs, and builds a pipeline from a kernel.
  bool fpga = false;
  std::optional<uint64_t> maxWorkGroupSize;
  std::optional<uint64_t> localMemoryBytes;
  std::optional<uint64_t> constantMemoryBytes;
  /// Work-items that issue an access together, and the bytes that one transaction serves.
  uint32_t waveSize = 32;
  uint32_t cacheLineBytes = 64;
  /// Four-byte banks of local memory. Unset where it has none, or their number is not known.
  std::optional<uint32_t> localBanks;
  std::optional<UnitCapacity> unit;
  /// Where the figures came from, by the names of their fields.
  std::map<std::string, std::string> sources;
};
CLSCOPE_FIELDS(DeviceProfile, name, description, backend, processor, addressBits, fp64, fpga,
               maxWorkGroupSize, localMemoryBytes, constantMemoryBytes, waveSize, cacheLineBytes,
               localBanks, unit, sources)

} // namespace clscope
