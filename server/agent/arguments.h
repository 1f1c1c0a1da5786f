#pragma once

#include "protocol/channel.h"
#include "server/agent/memory.h"
#include "server/agent/programs.h"

namespace clscope {

/// A launch's arguments on the device, from their arrival to the return of the outputs.
class DeviceArguments {
public:
  /// Takes in the data that follows the request. Transfers are added to `times`.
  DeviceArguments(const LaunchRequest& request, Channel& channel, LaunchTimes& times);

  /// Creates and fills the memory. `once` promises that `restore` will not be called.
  void create(const OpenDevice& device, bool once);
  void pass(size_t index, cl_kernel kernel, cl_uint position) const;
  /// Fills again what a launch may have changed.
  void restore() const;
  /// Also leaves the buffers for the next launch.
  void sendOutputs();
  cl_mem lastBuffer() const { return memory_.back()->handle(); }

private:
  /// Says which buffers hold their argument's data already.
  std::vector<bool> inheritBuffers();

  void leaveBuffers();
  void sendOutput(size_t index, std::span<const std::byte> bytes);

  const LaunchRequest& request_;
  const std::vector<DeviceArgument>& arguments_;
  const OpenDevice* device_ = nullptr;
  Channel& channel_;
  LaunchTimes& times_;
  std::vector<Bytes> inputs_;
  std::vector<std::optional<Memory>> memory_;
  std::vector<Owned<cl_sampler>> samplers_;
};

} // namespace clscope
