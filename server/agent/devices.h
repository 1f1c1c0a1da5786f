#pragma once

#include "protocol/messages/agent.h"
#include "server/agent/opencl.h"

namespace clscope {

/// A device with its context and its profiling queue, which last as long as the process.
struct OpenDevice {
  cl_device_id id = nullptr;
  /// Whether it has OpenCL 1.2's calls. A loader has them even where the driver does not.
  bool modern = false;
  bool isCpu = false;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;

  /// Queue 0 is `queue`. The others are made on first use.
  cl_command_queue queueNumbered(uint32_t number) const;
};

/// `index` is one from the inventory.
const OpenDevice& openDevice(uint32_t index);

/// The libraries that are registered with the ICD loader, by the file that names each.
std::map<std::string, std::string> registeredDrivers();

/// Why the drivers that are registered with the ICD loader cannot be loaded, where that is so.
std::vector<Failure> brokenDrivers();

} // namespace clscope
