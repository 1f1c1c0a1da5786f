#pragma once

#include "server/agent/arguments.h"

namespace clscope {

/// A launch's kernels, with their arguments set, and the events of their last launch.
class Steps {
public:
  Steps(const std::vector<DeviceStep>& steps, const LoadedProgram& program,
        const DeviceArguments& arguments);

  /// `flush` starts them even if `finish` is not called.
  void enqueue(bool flush);
  /// Waits for them, and adds their times. Fails if one failed on the device.
  void finish(LaunchTimes& times) const;
  /// Empty before the first launch.
  std::vector<StepState> states() const;
  bool allEnded() const;

private:
  /// The earlier steps, on other queues, that this one waits for.
  std::vector<size_t> awaitedBy(size_t step) const;

  const std::vector<DeviceStep>& steps_;
  const OpenDevice& device_;
  std::vector<Owned<cl_kernel>> kernels_;
  std::vector<Owned<cl_event>> events_;
};

Owned<cl_kernel> createKernel(const LoadedProgram& program, const std::string& name);
/// Whether its command has completed or failed.
bool hasEnded(cl_event event);

} // namespace clscope
