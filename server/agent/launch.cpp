#include "protocol/opencl_errors.h"
#include "protocol/service.h"
#include "protocol/statistics.h"
#include "server/agent/contention.h"
#include "server/agent/memory.h"
#include "server/agent/printed.h"
#include "server/agent/programs.h"

#include <fmt/format.h>

#include <bit>
#include <cstring>

namespace clscope {
namespace {

using namespace std::chrono_literals;

std::map<std::string, Bytes> heldData;

/// Takes in the data that follows the request, and gives each argument's.
std::vector<Bytes> receiveData(const LaunchRequest& request, Channel& channel) {
  std::vector<Bytes> inputs;
  for (const DeviceArgument& argument : request.arguments) {
    if (argument.sent) {
      channel.receive();
      channel.receiveData((heldData[*argument.data] = Bytes::zeroed(argument.size)).span);
    }
    inputs.push_back(argument.data ? heldData.at(*argument.data) : Bytes());
  }
  for (const std::string& name : request.forget)
    heldData.erase(name);
  return inputs;
}

/// The same on 32-bit and 64-bit targets, which std::hash is not.
std::string digestOf(std::span<const std::byte> bytes) {
  uint64_t digest = bytes.size(), word = 0;
  auto mix = [&] { digest = std::rotl((digest ^ word) * 0x9e3779b97f4a7c15, 29); };
  for (; bytes.size() >= sizeof word; bytes = bytes.subspan(sizeof word), mix())
    std::memcpy(&word, bytes.data(), sizeof word);
  std::memcpy(&word, bytes.data(), bytes.size());
  mix();
  return fmt::format("{:016x}", digest);
}

class Launcher {
public:
  Launcher(const LaunchRequest& request, Channel& channel)
      : request_(request), channel_(channel), inputs_(receiveData(request, channel)),
        program_(loadedProgram(request.program)), device_(*program_.device),
        kernel_(checked("create the kernel " + request.kernel, OPENCL(clCreateKernel),
                        program_.handle.get(), request.kernel.c_str())),
        memory_(request.arguments.size()) {}

  LaunchTimes run() {
    times_.fillNs.resize(memory_.size());
    for (size_t i = 0; i < memory_.size(); ++i)
      setArgument(i);
    takePrinted();
    repeat();
    channel_.send({{"finished", true}});
    inputs_.clear();
    for (size_t i = 0; i < memory_.size(); ++i) {
      const DeviceArgument& argument = request_.arguments[i];
      if (argument.readBack == 0)
        continue;
      times_.downloadBytes += argument.digest ? argument.size : argument.readBack;
      times_.downloadNs += memory_[i]->read([&](auto bytes) {
        sendOutput(i, bytes.first(argument.readBack));
        if (argument.digest)
          times_.digests[argument.name] = digestOf(bytes);
      });
    }
    return times_;
  }

private:
  /// Over a link, leaves out blocks of zeros, which are most of what probes record.
  void sendOutput(size_t index, std::span<const std::byte> bytes) {
    constexpr size_t block = 1024, mostToSearch = 64 << 20;
    static constexpr char zeros[block] = {};
    size_t start = 0;
    auto sendUpTo = [&](size_t end) {
      channel_.send({{"output", index}, {"offset", start}}, bytes.subspan(start, end - start));
    };
    if (channel_.silenceLimit && bytes.size() <= mostToSearch) {
      for (size_t at = 0; at + block <= bytes.size(); at += block) {
        if (std::memcmp(&bytes[at], zeros, block) != 0)
          continue;
        if (at > start)
          sendUpTo(at);
        start = at + block;
      }
    }
    sendUpTo(bytes.size());
  }

  /// A CPU's driver takes longer to fill fresh memory than the data takes to arrive. So data that
  /// is too large to keep serves as the buffer itself, unless it is needed to fill the buffer
  /// again.
  Bytes storageFor(const DeviceArgument& argument, const Bytes& data) const {
    if (argument.image || argument.size <= 256 << 20 || data.owner.use_count() != 1 ||
        !(query<cl_device_type>(OPENCL(clGetDeviceInfo), device_.id, CL_DEVICE_TYPE) &
          CL_DEVICE_TYPE_CPU))
      return {};
    bool once = request_.repetition.count == 1 && !warmsUp();
    return once || !argument.restore ? data : Bytes::zeroed(argument.size);
  }

  std::string shape() const {
    return fmt::format("{} {} {}", request_.kernel, fmt::join(request_.global, ","),
                       fmt::join(request_.local, ","));
  }
  bool warmsUp() const {
    return request_.repetition.warmUp && !program_.warmedUp.contains(shape());
  }

  void setArgument(size_t index) {
    const DeviceArgument& argument = request_.arguments[index];
    auto set = [&](size_t size, const void* value) {
      check(OPENCL(clSetKernelArg)(kernel_.get(), index, size, value), "pass " + argument.name);
    };
    if (argument.kind == ParameterKind::value)
      return set(argument.bytes.size(), argument.bytes.data());
    if (argument.kind == ParameterKind::local)
      return set(argument.size, nullptr);
    if (argument.sampler) {
      cl_sampler sampler = checked("create the sampler " + argument.name, OPENCL(clCreateSampler),
                                   device_.context, argument.sampler->normalized,
                                   argument.sampler->addressing, argument.sampler->filter);
      samplers_.emplace_back(sampler);
      return set(sizeof sampler, &sampler);
    }
    if (argument.size == 0)
      return set(sizeof(cl_mem), nullptr);

    const Memory* parent = argument.alias ? &*memory_.at(argument.alias->argument) : nullptr;
    Bytes storage = storageFor(argument, inputs_[index]);
    cl_mem handle = memory_[index].emplace(device_, argument, parent, storage).handle();
    set(sizeof handle, &handle);
    bool inPlace = storage.owner && storage.owner == inputs_[index].owner;
    if (!parent && !inPlace)
      times_.uploadNs += times_.fillNs[index] = memory_[index]->fill(inputs_[index]);
    times_.uploadBytes += parent ? 0 : argument.size;
    if (!argument.restore)
      inputs_[index] = {};
  }

  void repeat() {
    const Repetition& repetition = request_.repetition;
    auto budget = std::chrono::duration<double>(repetition.budgetSeconds);
    launch();
    times_.printed = takePrinted();
    bool wasWarmUp = warmsUp();
    program_.warmedUp.insert(shape());
    if (wasWarmUp) {
      times_.cold = !repetition.count && times_.executedNs[0] * 1ns > budget;
      if (times_.cold)
        return;
      times_.queuedNs = times_.submittedNs = times_.executedNs = times_.undisturbedNs = {};
    }

    // Beyond this, a median that has not settled is drifting, and more samples would not help.
    constexpr size_t plenty = 200;
    auto start = Clock::now();
    auto enough = [&](const std::vector<uint64_t>& samples) {
      if (repetition.count)
        return samples.size() >= repetition.count;
      return !samples.empty() && (samples.size() >= plenty || Clock::now() - start > budget ||
                                  Samples(samples).stable());
    };
    while (!enough(times_.executedNs)) {
      for (size_t i = 0; i < memory_.size(); ++i)
        if (memory_[i] && request_.arguments[i].restore && !request_.arguments[i].alias)
          memory_[i]->fill(inputs_[i]);
      launch();
    }
  }

  void launch() {
    // Each of these restarts the server's time-out. Sending one for every launch would wake the
    // server on a core that the kernel is about to need.
    auto start = Clock::now();
    if (launches_ == 0 || start - lastEvent_ > 100ms) {
      channel_.send({{"launching", launches_}});
      lastEvent_ = start;
    }
    auto narrow = [](const std::vector<uint64_t>& sizes) {
      return std::vector<size_t>(sizes.begin(), sizes.end());
    };
    auto global = narrow(request_.global), local = narrow(request_.local),
         offset = narrow(request_.offset);
    // Some drivers start their threads in the first launch.
    if (launches_ < 2)
      contention_.emplace(device_);
    contention_->startLaunch();
    cl_event event = nullptr;
    check(OPENCL(clEnqueueNDRangeKernel)(
              device_.queue, kernel_.get(), global.size(), offset.empty() ? nullptr : offset.data(),
              global.data(), local.empty() ? nullptr : local.data(), 0, nullptr, &event),
          "launch " + request_.kernel);
    Owned<cl_event> owner(event);
    cl_int waited = OPENCL(clFinish)(device_.queue);
    auto outcome = query<cl_int>(OPENCL(clGetEventInfo), event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (waited != CL_SUCCESS || outcome < 0)
      fail(Blame::code, "run " + request_.kernel,
           fmt::format("the kernel {} failed on the device: {}", request_.kernel,
                       openClErrorName(outcome < 0 ? outcome : waited)),
           "It probably went out of bounds. clscope sanitize, with the same launch, finds where.");

    times_.queuedNs.push_back(
        elapsedNs(event, CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_SUBMIT));
    times_.submittedNs.push_back(
        elapsedNs(event, CL_PROFILING_COMMAND_SUBMIT, CL_PROFILING_COMMAND_START));
    uint64_t executed = times_.executedNs.emplace_back(elapsedNs(event));
    times_.undisturbedNs.push_back(executed - contention_->lostNs(executed));
    if (launches_++ == 0)
      times_.firstLaunchDelayNs =
          std::max<int64_t>((Clock::now() - start) / 1ns - int64_t(times_.executedNs[0]), 0);
  }

  const LaunchRequest& request_;
  Channel& channel_;
  std::vector<Bytes> inputs_;
  LoadedProgram& program_;
  const OpenDevice& device_;
  Owned<cl_kernel> kernel_;
  std::vector<std::optional<Memory>> memory_;
  std::vector<Owned<cl_sampler>> samplers_;
  LaunchTimes times_;
  std::optional<Contention> contention_;
  size_t launches_ = 0;
  Clock::time_point lastEvent_;
};

const Serves<LaunchRequest> servesLaunch([](const LaunchRequest& request, Channel& channel) {
  return Launcher(request, channel).run();
});

} // namespace
} // namespace clscope
