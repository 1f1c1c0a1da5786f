#pragma once

#include "protocol/bytes.h"
#include "server/agent/devices.h"

#include <functional>

namespace clscope {

uint64_t stampOf(cl_event event, cl_profiling_info which);
/// Device time between two of an event's stamps.
uint64_t elapsedNs(cl_event event, cl_profiling_info from = CL_PROFILING_COMMAND_START,
                   cl_profiling_info to = CL_PROFILING_COMMAND_END);

/// A buffer or an image on the device.
class Memory {
public:
  /// `parent` is the memory that an alias is part of. A buffer lives in `storage`, if there is any.
  Memory(const OpenDevice& device, const DeviceArgument& argument, const Memory* parent,
         Bytes storage);
  /// Takes over a buffer of the argument's size.
  Memory(const OpenDevice& device, const DeviceArgument& argument, Owned<cl_mem> buffer)
      : device_(device), argument_(argument), handle_(std::move(buffer)) {}

  cl_mem handle() const { return handle_.get(); }
  Owned<cl_mem> release() { return std::move(handle_); }
  /// Gives a CPU's new buffer its pages all at once, which takes half as long as touching each.
  void populate() const;
  /// Writes `data`, or else the argument's pattern. Returns the device time. `again` is for
  /// between timed launches.
  uint64_t fill(const Bytes& data, bool again = false) const;
  /// Shows `use` the bytes that the argument wants read back. Returns the device time.
  uint64_t read(const std::function<void(std::span<const std::byte>)>& use) const;

private:
  cl_mem createImage(const std::string& step);
  cl_mem createAlias(const std::string& step, const Memory& parent) const;
  std::array<size_t, 3> region() const;

  const OpenDevice& device_;
  const DeviceArgument& argument_;
  Bytes storage_;
  Owned<cl_mem> imageStorage_, handle_;
};

} // namespace clscope
