// An argument's note has one of these forms:
//   value    its bytes, in hexadecimal
//   local    its size; also stands for a null pointer
//   sampler  whether coordinates are normalised, addressing mode, filter mode
//   buffer   the handle of its allocation, its offset in that, its size, its file
//   image    the same, then type, channel order, channel type, width, height, depth
//   refused  what it is
// The contents before the launch are in FILE.in, and those after it in FILE.out.

#include "server/tracer/capture.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <unistd.h>

namespace clscope::tracer {
namespace {

struct Argument {
  size_t size = 0;
  /// Empty for a null pointer or local memory.
  std::string bytes;
  bool isSvm = false;
  /// Set if the bytes are a live handle.
  cl_mem memory = nullptr;
  cl_sampler sampler = nullptr;
};

struct Object {
  int references;
  bool isSampler;
};

struct State {
  std::string chosen;
  std::atomic<int> unsetUserEvents;
  std::mutex mutex;
  std::map<const void*, Object> objects;
  std::map<cl_kernel, std::map<cl_uint, Argument>> arguments;
};
State* state;

std::map<cl_uint, Argument> argumentsOf(cl_kernel kernel) {
  std::lock_guard lock(state->mutex);
  auto arguments = state->arguments[kernel];
  for (auto& [position, argument] : arguments) {
    void* handle = nullptr;
    if (argument.bytes.size() == sizeof handle)
      std::memcpy(&handle, argument.bytes.data(), sizeof handle);
    auto found = state->objects.find(handle);
    if (found != state->objects.end() && found->second.isSampler)
      argument.sampler = static_cast<cl_sampler>(handle);
    else if (found != state->objects.end())
      argument.memory = static_cast<cl_mem>(handle);
  }
  return arguments;
}

struct Layout {
  explicit Layout(cl_mem memory)
      : type(info<cl_mem_object_type>(next.clGetMemObjectInfo, memory, CL_MEM_TYPE)),
        size(info<size_t>(next.clGetMemObjectInfo, memory, CL_MEM_SIZE)) {
    if (!isImage())
      return;
    auto ask = [&](cl_image_info what) { return info<size_t>(next.clGetImageInfo, memory, what); };
    region[0] = ask(CL_IMAGE_WIDTH);
    region[1] = ask(type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_HEIGHT);
    region[2] = ask(type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_DEPTH);
    size = ask(CL_IMAGE_ELEMENT_SIZE);
    for (size_t& extent : region) {
      extent = std::max<size_t>(extent, 1);
      size *= extent;
    }
  }
  bool isImage() const { return type != CL_MEM_OBJECT_BUFFER && type != CL_MEM_OBJECT_PIPE; }

  cl_mem_object_type type;
  size_t size;
  size_t region[3] = {};
};

/// Goes through a buffer of its own, since the host may be forbidden to read the original.
bool save(cl_command_queue queue, cl_mem memory, const std::string& file) {
  Layout layout(memory);
  std::string piece(layout.isImage() ? layout.size : std::min<size_t>(layout.size, 32 << 20), '\0');
  cl_int error = CL_SUCCESS;
  cl_mem staging =
      next.clCreateBuffer(info<cl_context>(next.clGetMemObjectInfo, memory, CL_MEM_CONTEXT),
                          CL_MEM_READ_WRITE, piece.size(), nullptr, &error);
  bool saved = staging != nullptr;
  for (size_t offset = 0; saved && offset < layout.size; offset += piece.size()) {
    size_t size = std::min(piece.size(), layout.size - offset), origin[3] = {};
    cl_event copied = nullptr;
    error = layout.isImage()
                ? next.clEnqueueCopyImageToBuffer(queue, memory, staging, origin, layout.region, 0,
                                                  0, nullptr, &copied)
                : next.clEnqueueCopyBuffer(queue, memory, staging, offset, 0, size, 0, nullptr,
                                           &copied);
    saved = !error &&
            !next.clEnqueueReadBuffer(queue, staging, CL_TRUE, 0, size, piece.data(), 1, &copied,
                                      nullptr) &&
            appendToFile(file, {piece.data(), size});
    if (copied)
      next.clReleaseEvent(copied);
  }
  if (staging)
    next.clReleaseMemObject(staging);
  return saved;
}

/// Waiting for ever would hang an application that sets a user event only after this launch.
bool waitForTurn(const KernelLaunch& launch) {
  if (state->unsetUserEvents > 0) {
    cl_event turn = nullptr;
    if (next.clEnqueueMarkerWithWaitList(launch.queue, launch.waitCount, launch.waitList, &turn))
      return false;
    next.clFlush(launch.queue);
    auto waiting = [&] {
      return info<cl_int>(next.clGetEventInfo, turn, CL_EVENT_COMMAND_EXECUTION_STATUS) >
             CL_COMPLETE;
    };
    for (int tries = 0; tries < 300 && waiting(); ++tries)
      ::usleep(10'000);
    bool stuck = waiting();
    next.clReleaseEvent(turn);
    return !stuck;
  }
  if (launch.waitCount > 0)
    next.clWaitForEvents(launch.waitCount, launch.waitList);
  return true;
}

std::string fileOf(const Kernel& kernel, uint64_t index, cl_uint position) {
  return std::to_string(kernel.hash) + "-" + std::to_string(index) + "-" + std::to_string(position);
}

std::string listed(const size_t* sizes, cl_uint count) {
  std::string text;
  for (cl_uint i = 0; sizes && i < count; ++i)
    text += std::to_string(sizes[i]) + " ";
  return text;
}

void describe(const Argument& argument, const std::string& file, auto noteForm) {
  if (argument.isSvm)
    return noteForm("refused", "shared virtual memory, which may hold the process's own addresses");
  if (cl_sampler sampler = argument.sampler)
    return noteForm("sampler",
                    info<cl_uint>(next.clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS),
                    info<cl_uint>(next.clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE),
                    info<cl_uint>(next.clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE));
  if (cl_mem memory = argument.memory) {
    Layout layout(memory);
    if (layout.type == CL_MEM_OBJECT_PIPE)
      return noteForm("refused", "a pipe");
    cl_mem root = memory;
    size_t offset = 0;
    while (auto* parent = info<cl_mem>(next.clGetMemObjectInfo, root, CL_MEM_ASSOCIATED_MEMOBJECT))
      offset += info<size_t>(next.clGetMemObjectInfo, std::exchange(root, parent), CL_MEM_OFFSET);
    if (!layout.isImage())
      return noteForm("buffer", number(root), offset, layout.size, file);
    auto format = info<cl_image_format>(next.clGetImageInfo, memory, CL_IMAGE_FORMAT);
    return noteForm("image", number(root), offset, layout.size, file, layout.type,
                    format.image_channel_order, format.image_channel_data_type, layout.region[0],
                    layout.region[1], layout.region[2]);
  }
  if (argument.bytes.empty())
    return noteForm("local", argument.size);
  std::string digits;
  for (unsigned char byte : argument.bytes)
    digits += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
  noteForm("value", digits);
}

bool saveAll(const KernelLaunch& launch, const Kernel& kernel, uint64_t index, const char* suffix) {
  for (const auto& [position, argument] : argumentsOf(launch.kernel))
    if (argument.memory && Layout(argument.memory).type != CL_MEM_OBJECT_PIPE &&
        !save(launch.queue, argument.memory, fileOf(kernel, index, position) + suffix)) {
      note(Topic::refused, kernel.name, index,
           "argument " + std::to_string(position) +
               " could not be copied: the device's memory or the log's disk may be full");
      return false;
    }
  return true;
}

} // namespace

void startCapturing() {
  if (const char* chosen = ::getenv(captureVariable); chosen && *chosen) {
    state = new State{std::string(",") + chosen};
    capturing = true;
  }
}

void objectMade(const void* handle, bool isSampler) {
  std::lock_guard lock(state->mutex);
  state->objects[handle] = {1, isSampler};
}

void objectHeld(const void* handle, int change) {
  std::lock_guard lock(state->mutex);
  if (auto found = state->objects.find(handle); found != state->objects.end()) {
    found->second.references += change;
    if (found->second.references == 0)
      state->objects.erase(found);
  }
}

void userEventsChanged(int change) { state->unsetUserEvents += change; }

void argumentsReset(cl_kernel kernel, cl_kernel original) {
  std::lock_guard lock(state->mutex);
  state->arguments[kernel] = state->arguments[original];
}

void argumentSet(cl_kernel kernel, cl_uint position, size_t size, const void* value) {
  std::lock_guard lock(state->mutex);
  state->arguments[kernel][position] = {
      size, value ? std::string(static_cast<const char*>(value), size) : ""};
}

void svmArgumentSet(cl_kernel kernel, cl_uint position) {
  std::lock_guard lock(state->mutex);
  state->arguments[kernel][position] = {.isSvm = true};
}

bool captureInputs(const KernelLaunch& launch, const Kernel& kernel, uint64_t index) {
  if (!state->chosen.contains("," + (kernel.name + (":" + std::to_string(index))) + ","))
    return false;
  if (!waitForTurn(launch)) {
    note(Topic::refused, kernel.name, index, "it waits for a user event that is set only later");
    return false;
  }
  if (!saveAll(launch, kernel, index, ".in"))
    return false;
  for (const auto& [position, argument] : argumentsOf(launch.kernel))
    describe(argument, fileOf(kernel, index, position), [&, at = position](const auto&... fields) {
      note(Topic::argument, kernel.name, index, at, fields...);
    });
  auto* device = info<cl_device_id>(next.clGetCommandQueueInfo, launch.queue, CL_QUEUE_DEVICE);
  note(Topic::captured, kernel.name, index, kernel.build,
       infoText(next.clGetDeviceInfo, device, CL_DEVICE_NAME),
       listed(launch.global, launch.dimensions), listed(launch.local, launch.dimensions),
       listed(launch.offset, launch.dimensions));
  return true;
}

void captureOutputs(const KernelLaunch& launch, const Kernel& kernel, uint64_t index,
                    cl_event done) {
  if (next.clWaitForEvents(1, &done) == CL_SUCCESS && saveAll(launch, kernel, index, ".out"))
    note(Topic::outputs, kernel.name, index);
}

} // namespace clscope::tracer
