#include "server/agent/devices.h"

#include "protocol/opencl_errors.h"
#include "protocol/service.h"

#include <fmt/format.h>

#include <iterator>
#include <sstream>
#include <sys/stat.h>
#include <unistd.h>

namespace clscope {
namespace {

std::vector<OpenDevice> devices;

Device describe(cl_device_id id, const std::string& platform) {
  auto& info = OPENCL(clGetDeviceInfo);
  auto type = query<cl_device_type>(info, id, CL_DEVICE_TYPE);
  auto itemSizes = queryList<size_t>(info, id, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  Device device{.index = uint32_t(devices.size()),
                .name = queryText(info, id, CL_DEVICE_NAME),
                .vendor = queryText(info, id, CL_DEVICE_VENDOR),
                .type = type & CL_DEVICE_TYPE_CPU           ? DeviceType::cpu
                        : type & CL_DEVICE_TYPE_GPU         ? DeviceType::gpu
                        : type & CL_DEVICE_TYPE_ACCELERATOR ? DeviceType::accelerator
                                                            : DeviceType::custom,
                .platform = platform,
                .version = queryText(info, id, CL_DEVICE_VERSION),
                .languageVersion = queryText(info, id, CL_DEVICE_OPENCL_C_VERSION),
                .driverVersion = queryText(info, id, CL_DRIVER_VERSION),
                .profile = queryText(info, id, CL_DEVICE_PROFILE),
                .computeUnits = query<cl_uint>(info, id, CL_DEVICE_MAX_COMPUTE_UNITS),
                .clockMhz = query<cl_uint>(info, id, CL_DEVICE_MAX_CLOCK_FREQUENCY),
                .addressBits = query<cl_uint>(info, id, CL_DEVICE_ADDRESS_BITS),
                .globalMemoryBytes = query<cl_ulong>(info, id, CL_DEVICE_GLOBAL_MEM_SIZE),
                .maxBufferBytes = query<cl_ulong>(info, id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                .localMemoryBytes = query<cl_ulong>(info, id, CL_DEVICE_LOCAL_MEM_SIZE),
                .constantMemoryBytes =
                    query<cl_ulong>(info, id, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE),
                .cacheLineBytes = query<cl_uint>(info, id, CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE),
                .maxWorkGroupSize = query<size_t>(info, id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                .maxWorkItemSizes = {itemSizes.begin(), itemSizes.end()},
                .timerResolutionNs = query<size_t>(info, id, CL_DEVICE_PROFILING_TIMER_RESOLUTION),
                .images = query<cl_bool>(info, id, CL_DEVICE_IMAGE_SUPPORT) != 0};
  std::istringstream extensions(queryText(info, id, CL_DEVICE_EXTENSIONS));
  device.extensions.assign(std::istream_iterator<std::string>(extensions), {});
  for (const auto& feature : queryList<cl_name_version>(info, id, CL_DEVICE_OPENCL_C_FEATURES))
    device.extensions.emplace_back(feature.name);
  devices.push_back({id, device.version >= "OpenCL 1.2", device.type == DeviceType::cpu});
  return device;
}

Platform describe(cl_platform_id id, std::vector<Failure>& problems) {
  auto& info = OPENCL(clGetPlatformInfo);
  Platform platform{queryText(info, id, CL_PLATFORM_NAME), queryText(info, id, CL_PLATFORM_VENDOR),
                    queryText(info, id, CL_PLATFORM_VERSION)};
  cl_uint count = 0;
  cl_int status = OPENCL(clGetDeviceIDs)(id, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  std::vector<cl_device_id> ids(status == CL_SUCCESS ? count : 0);
  if (ids.empty())
    problems.push_back(
        {Blame::environment, "find a device",
         fmt::format("{} has no device ({})", platform.name, openClErrorName(status)),
         openClErrorAdvice(CL_DEVICE_NOT_FOUND)});
  else
    check(OPENCL(clGetDeviceIDs)(id, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr),
          "list devices");
  for (cl_device_id device : ids)
    platform.devices.push_back(describe(device, platform.name));
  return platform;
}

Inventory takeInventory(const InventoryRequest& request) {
  for (const auto& [name, value] : request.environment)
    ::setenv(name.c_str(), value.c_str(), /*overwrite=*/1);
  Inventory inventory{libraryPath()};
  cl_uint count = 0;
  cl_int status = OPENCL(clGetPlatformIDs)(0, nullptr, &count);
  std::vector<cl_platform_id> ids(status == CL_SUCCESS ? count : 0);
  inventory.problems = brokenDrivers();
  if (!ids.empty())
    check(OPENCL(clGetPlatformIDs)(count, ids.data(), nullptr), "list platforms");
  else if (inventory.problems.empty())
    inventory.problems.push_back(
        {Blame::environment, "find a platform",
         fmt::format("{} found no OpenCL driver ({})", libraryPath(), openClErrorName(status)),
         "Install your vendor's driver, or one for the CPU (on Debian: apt install "
         "pocl-opencl-icd). If OCL_ICD_VENDORS is set, it must name a folder of .icd files."});
  devices.clear();
  for (cl_platform_id id : ids)
    inventory.platforms.push_back(describe(id, inventory.problems));
  // Only now, since the variables that name drivers may hold relative paths.
  if (const char* folder = request.folder.c_str();
      *folder && (::mkdir(folder, 0700), ::chdir(folder) != 0))
    fail(Blame::environment, "enter a folder for the driver's files",
         "cannot make " + request.folder, "Free some space there.");
  return inventory;
}

cl_command_queue createQueue(const OpenDevice& device) {
  return checked("create a queue with a timer", OPENCL(clCreateCommandQueue), device.context,
                 device.id, CL_QUEUE_PROFILING_ENABLE);
}

const Serves<InventoryRequest> servesInventory(takeInventory);

} // namespace

const OpenDevice& openDevice(uint32_t index) {
  OpenDevice& device = devices.at(index);
  if (!device.context) {
    auto* platform = query<cl_platform_id>(OPENCL(clGetDeviceInfo), device.id, CL_DEVICE_PLATFORM);
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, cl_context_properties(platform), 0};
    device.context = checked("open the device", OPENCL(clCreateContext), properties, 1, &device.id,
                             nullptr, nullptr);
  }
  if (!device.queue)
    device.queue = createQueue(device);
  return device;
}

cl_command_queue OpenDevice::queueNumbered(uint32_t number) const {
  static std::map<std::pair<cl_device_id, uint32_t>, cl_command_queue> others;
  if (number == 0)
    return queue;
  cl_command_queue& other = others[{id, number}];
  return other ? other : other = createQueue(*this);
}

} // namespace clscope
