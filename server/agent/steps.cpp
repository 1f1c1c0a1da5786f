#include "server/agent/steps.h"

#include "protocol/opencl_errors.h"

#include <fmt/format.h>

namespace clscope {
namespace {

cl_int statusOf(cl_event event) {
  return query<cl_int>(OPENCL(clGetEventInfo), event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

std::vector<size_t> narrow(const std::vector<uint64_t>& sizes) {
  return {sizes.begin(), sizes.end()};
}

template <class T> const T* dataOrNull(const std::vector<T>& list) {
  return list.empty() ? nullptr : list.data();
}

} // namespace

Owned<cl_kernel> createKernel(const LoadedProgram& program, const std::string& name) {
  return Owned<cl_kernel>(checked("create the kernel " + name, OPENCL(clCreateKernel),
                                  program.handle.get(), name.c_str()));
}

bool hasEnded(cl_event event) { return statusOf(event) <= CL_COMPLETE; }

Steps::Steps(const std::vector<DeviceStep>& steps, const LoadedProgram& program,
             const DeviceArguments& arguments)
    : steps_(steps), device_(*program.device) {
  for (const DeviceStep& step : steps) {
    cl_kernel kernel = kernels_.emplace_back(createKernel(program, step.kernel)).get();
    auto taken = query<cl_uint>(OPENCL(clGetKernelInfo), kernel, CL_KERNEL_NUM_ARGS);
    if (program.isBinary && taken != step.arguments.size())
      fail(Blame::input, "pass the arguments",
           fmt::format("{} takes {} arguments in the binary, but {} in the source", step.kernel,
                       taken, step.arguments.size()),
           "Build the binary again from this source.");
    for (cl_uint i = 0; i < step.arguments.size(); ++i)
      arguments.pass(step.arguments[i], kernel, i);
  }
}

std::vector<size_t> Steps::awaitedBy(size_t step) const {
  std::vector<size_t> awaited;
  for (size_t i = step; i-- > 0;) {
    if ((steps_[i].queue == 0) != (steps_[step].queue == 0))
      awaited.push_back(i);
    if (steps_[i].queue == 0)
      break;
  }
  return awaited;
}

void Steps::enqueue(bool flush) {
  events_.clear();
  for (size_t i = 0; i < steps_.size(); ++i) {
    const DeviceStep& step = steps_[i];
    std::vector<cl_event> awaited;
    for (size_t earlier : awaitedBy(i))
      awaited.push_back(events_[earlier].get());
    auto global = narrow(step.global), local = narrow(step.local), offset = narrow(step.offset);
    cl_command_queue queue = device_.queueNumbered(step.queue);
    cl_event event = nullptr;
    check(OPENCL(clEnqueueNDRangeKernel)(queue, kernels_[i].get(), global.size(),
                                         dataOrNull(offset), global.data(), dataOrNull(local),
                                         awaited.size(), dataOrNull(awaited), &event),
          "launch " + step.kernel);
    events_.emplace_back(event);
    // Otherwise, waiting for one queue might keep another's kernel from ever starting.
    if (flush || steps_.size() > 1)
      OPENCL(clFlush)(queue);
  }
}

void Steps::finish(LaunchTimes& times) const {
  uint64_t first = UINT64_MAX, last = 0;
  for (size_t i = 0; i < steps_.size(); ++i) {
    cl_event event = events_[i].get();
    cl_int waited = OPENCL(clFinish)(device_.queueNumbered(steps_[i].queue));
    if (cl_int outcome = statusOf(event); waited != CL_SUCCESS || outcome < 0)
      fail(Blame::code, "run " + steps_[i].kernel,
           fmt::format("the kernel {} failed on the device: {}", steps_[i].kernel,
                       openClErrorName(outcome < 0 ? outcome : waited)),
           "It probably went out of bounds. clscope sanitize, with the same launch, finds where.");
    first = std::min(first, stampOf(event, CL_PROFILING_COMMAND_START));
    last = std::max(last, stampOf(event, CL_PROFILING_COMMAND_END));
  }
  if (steps_.empty())
    return times.executedNs.push_back(0);
  cl_event lead = events_[0].get();
  times.queuedNs.push_back(
      elapsedNs(lead, CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_SUBMIT));
  times.submittedNs.push_back(
      elapsedNs(lead, CL_PROFILING_COMMAND_SUBMIT, CL_PROFILING_COMMAND_START));
  times.executedNs.push_back(std::max(first, last) - first);
  if (steps_.size() == 1)
    return;
  times.stepStartNs.resize(steps_.size());
  times.stepNs.resize(steps_.size());
  for (size_t i = 0; i < steps_.size(); ++i) {
    times.stepStartNs[i].push_back(stampOf(events_[i].get(), CL_PROFILING_COMMAND_START) - first);
    times.stepNs[i].push_back(elapsedNs(events_[i].get()));
  }
}

std::vector<StepState> Steps::states() const {
  std::vector<StepState> states;
  for (size_t i = 0; i < events_.size(); ++i) {
    bool held = false;
    for (size_t earlier = 0; earlier < i; ++earlier)
      held |= states[earlier] != StepState::ended &&
              (steps_[earlier].queue == steps_[i].queue || steps_[earlier].queue == 0 ||
               steps_[i].queue == 0);
    states.push_back(hasEnded(events_[i].get()) ? StepState::ended
                     : held                     ? StepState::queued
                                                : StepState::started);
  }
  return states;
}

bool Steps::allEnded() const {
  return std::ranges::all_of(events_, [](const auto& event) { return hasEnded(event.get()); });
}

} // namespace clscope
