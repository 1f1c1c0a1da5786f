#include "server/agent/arguments.h"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <future>

namespace clscope {
namespace {

/// From here on, a buffer is worth a system call or a thread.
constexpr uint64_t largeBytes = 4 << 20;

std::map<std::string, Bytes> heldData;

/// A buffer of the last launch. Getting a new one can take longer than the kernel does.
struct Spare {
  const OpenDevice* device;
  DeviceArgument argument;
  Owned<cl_mem> buffer;
};
/// By the argument's place.
std::map<size_t, Spare> spares;

bool ownsBuffer(const DeviceArgument& argument) {
  return (argument.kind == ParameterKind::global || argument.kind == ParameterKind::constant) &&
         argument.size > 0 && !argument.alias;
}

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
std::string digestOf(std::span<const std::byte> bytes, const std::vector<Padding>& padding) {
  std::vector<std::byte> cleared;
  if (!padding.empty()) {
    cleared.assign(bytes.begin(), bytes.end());
    bytes = cleared;
  }
  for (const Padding& gap : padding)
    for (size_t at = gap.offset; at + gap.size <= cleared.size(); at += gap.stride)
      std::memset(&cleared[at], 0, gap.size);

  uint64_t digest = bytes.size(), word = 0;
  auto mix = [&] { digest = std::rotl((digest ^ word) * 0x9e3779b97f4a7c15, 29); };
  for (; bytes.size() >= sizeof word; bytes = bytes.subspan(sizeof word), mix())
    std::memcpy(&word, bytes.data(), sizeof word);
  std::memcpy(&word, bytes.data(), bytes.size());
  mix();
  return fmt::format("{:016x}", digest);
}

/// A CPU's driver takes longer to fill fresh memory than the data takes to arrive. So data that is
/// too large to keep serves as the buffer itself, unless it is needed to fill the buffer again.
Bytes storageFor(const OpenDevice& device, const DeviceArgument& argument, const Bytes& data,
                 bool once) {
  if (argument.image || argument.size <= 256 << 20 || data.owner.use_count() != 1 || !device.isCpu)
    return {};
  return once || !argument.restore ? data : Bytes::zeroed(argument.size);
}

} // namespace

DeviceArguments::DeviceArguments(const LaunchRequest& request, Channel& channel, LaunchTimes& times)
    : request_(request), arguments_(request.arguments), channel_(channel), times_(times),
      inputs_(receiveData(request, channel)), memory_(arguments_.size()),
      samplers_(arguments_.size()) {}

std::vector<bool> DeviceArguments::inheritBuffers() {
  std::vector<bool> filled(arguments_.size());
  for (auto& [i, spare] : std::exchange(spares, {})) {
    const DeviceArgument& last = spare.argument;
    if (i >= arguments_.size() || spare.device != device_ || !ownsBuffer(arguments_[i]) ||
        arguments_[i].size != last.size)
      continue;
    memory_[i].emplace(*device_, arguments_[i], std::move(spare.buffer));
    filled[i] = request_.reusesInputs && !last.restore && last.data == arguments_[i].data &&
                last.bytes == arguments_[i].bytes;
  }
  return filled;
}

void DeviceArguments::leaveBuffers() {
  uint64_t room = request_.spareBytes;
  for (size_t i = 0; i < arguments_.size(); ++i) {
    if (!ownsBuffer(arguments_[i]) || arguments_[i].size > room)
      continue;
    room -= arguments_[i].size;
    spares[i] = {device_, arguments_[i], memory_[i]->release()};
  }
}

void DeviceArguments::create(const OpenDevice& device, bool once) {
  device_ = &device;
  std::vector<bool> filled = inheritBuffers();
  for (size_t i = 0; i < arguments_.size(); ++i) {
    const DeviceArgument& argument = arguments_[i];
    if (const auto& sampler = argument.sampler)
      samplers_[i].reset(checked("create the sampler " + argument.name, OPENCL(clCreateSampler),
                                 device.context, sampler->normalized, sampler->addressing,
                                 sampler->filter));
    if (argument.kind == ParameterKind::value || argument.kind == ParameterKind::local ||
        argument.size == 0 || memory_[i])
      continue;
    const Memory* parent = argument.alias ? &*memory_.at(argument.alias->argument) : nullptr;
    Bytes storage = storageFor(device, argument, inputs_[i], once);
    memory_[i].emplace(device, argument, parent, storage);
    filled[i] = storage.owner && storage.owner == inputs_[i].owner;
    // One at a time: buffers whose pages are interleaved read slower than an application's.
    if (device.isCpu && ownsBuffer(argument) && argument.size >= largeBytes && !filled[i])
      memory_[i]->populate();
  }

  times_.fillNs.resize(arguments_.size());
  for (size_t i = 0; i < arguments_.size(); ++i) {
    if (!memory_[i] || arguments_[i].alias)
      continue;
    if (!filled[i])
      times_.uploadNs += times_.fillNs[i] = memory_[i]->fill(inputs_[i]);
    times_.uploadBytes += arguments_[i].size;
    if (!arguments_[i].restore)
      inputs_[i] = {};
  }
}

void DeviceArguments::pass(size_t index, cl_kernel kernel, cl_uint position) const {
  const DeviceArgument& argument = arguments_.at(index);
  auto set = [&](size_t size, const void* value) {
    check(OPENCL(clSetKernelArg)(kernel, position, size, value), "pass " + argument.name);
  };
  if (argument.kind == ParameterKind::value)
    return set(argument.bytes.size(), argument.bytes.data());
  if (argument.kind == ParameterKind::local)
    return set(argument.size, nullptr);
  if (cl_sampler sampler = samplers_[index].get())
    return set(sizeof sampler, &sampler);
  cl_mem handle = memory_[index] ? memory_[index]->handle() : nullptr;
  set(sizeof handle, handle ? &handle : nullptr);
}

void DeviceArguments::restore() const {
  for (size_t i = 0; i < memory_.size(); ++i)
    if (memory_[i] && arguments_[i].restore && !arguments_[i].alias)
      memory_[i]->fill(inputs_[i], /*again=*/true);
}

void DeviceArguments::sendOutputs() {
  inputs_.clear();
  for (size_t i = 0; i < memory_.size(); ++i) {
    const DeviceArgument& argument = arguments_[i];
    if (argument.readBack == 0)
      continue;
    times_.downloadBytes += argument.digest ? argument.size : argument.readBack;
    times_.downloadNs += memory_[i]->read([&](auto bytes) {
      bool alongside = argument.digest && bytes.size() >= largeBytes;
      auto digest = std::async(alongside ? std::launch::async : std::launch::deferred, digestOf,
                               bytes, argument.padding);
      sendOutput(i, bytes.first(argument.readBack));
      if (argument.digest)
        times_.digests[argument.name] = digest.get();
    });
  }
  leaveBuffers();
}

/// Over a link, leaves out blocks of zeros, which are most of what probes record.
void DeviceArguments::sendOutput(size_t index, std::span<const std::byte> bytes) {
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

} // namespace clscope
