#pragma once

#include "protocol/failure.h"
#include "protocol/messages/launch.h"
#include "protocol/messages/result.h"

namespace clscope {

CLSCOPE_ENUM(DeviceType, cpu, gpu, accelerator, custom)

struct Device {
  /// Counts across platforms, and is what --device takes.
  uint32_t index = 0;
  std::string name;
  std::string vendor;
  DeviceType type = DeviceType::custom;
  std::string platform;
  std::string version;
  std::string languageVersion;
  std::string driverVersion;
  std::string profile;
  uint32_t computeUnits = 0;
  uint32_t clockMhz = 0;
  uint32_t addressBits = 64;
  uint64_t globalMemoryBytes = 0;
  uint64_t maxBufferBytes = 0;
  uint64_t localMemoryBytes = 0;
  uint64_t constantMemoryBytes = 0;
  uint32_t cacheLineBytes = 0;
  uint64_t maxWorkGroupSize = 0;
  std::vector<uint64_t> maxWorkItemSizes;
  uint64_t timerResolutionNs = 0;
  bool images = false;
  /// Extensions, and the optional features of OpenCL C 3.0.
  std::vector<std::string> extensions;
};
CLSCOPE_FIELDS(Device, index, name, vendor, type, platform, version, languageVersion, driverVersion,
               profile, computeUnits, clockMhz, addressBits, globalMemoryBytes, maxBufferBytes,
               localMemoryBytes, constantMemoryBytes, cacheLineBytes, maxWorkGroupSize,
               maxWorkItemSizes, timerResolutionNs, images, extensions)

struct Platform {
  std::string name;
  std::string vendor;
  std::string version;
  std::vector<Device> devices;
};
CLSCOPE_FIELDS(Platform, name, vendor, version, devices)

struct DevicesResult : CommandResult {
  std::vector<Platform> platforms;
  /// Drivers that are installed but give no device.
  std::vector<Failure> problems;
};
CLSCOPE_FIELDS_WITH_BASE(DevicesResult, CommandResult, platforms, problems)

struct DevicesRequest : Placement {
  static constexpr auto method = "opencl/devices";
  using Result = DevicesResult;
};
CLSCOPE_FIELDS_WITH_BASE(DevicesRequest, Placement)

} // namespace clscope
