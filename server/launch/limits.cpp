#include "server/launch/limits.h"

#include "server/launch/assume.h"

#include <fmt/format.h>

namespace clscope {
namespace {

[[noreturn]] void refuse(std::string cause, std::string fix) {
  fail(Blame::input, "check the launch", std::move(cause), std::move(fix));
}

std::string spelt(const std::vector<uint64_t>& sizes) {
  return fmt::to_string(fmt::join(sizes, ","));
}

} // namespace

void checkRanges(const Launch& launch) {
  for (auto [name, sizes] : {std::pair{"global", &launch.global}, {"local", &launch.local}})
    if (sizes->size() > 3 || productOf(*sizes) == 0 || productOf(*sizes) > 1ULL << 48)
      refuse(fmt::format("the {} size {} is not possible", name, spelt(*sizes)),
             "Give one to three sizes, each at least 1, with a product of at most 2^48.");
  if (launch.repeat && (*launch.repeat == 0 || *launch.repeat > 1'000'000))
    refuse(fmt::format("repeat is {}", *launch.repeat), "Give a count from 1 to 1000000.");
}

void checkWorkGroup(const Launch& launch, const Signature& kernel, const Device& device,
                    const BuiltKernel& built, const std::optional<std::string>& standard) {
  const auto &global = launch.global, &local = launch.local;
  for (auto [name, sizes] : {std::pair{"local size", &local}, {"offset", &launch.offset}})
    if (!sizes->empty() && sizes->size() != global.size())
      refuse(fmt::format("the {} {} and the global size {} differ in their number of dimensions",
                         name, spelt(*sizes), spelt(global)),
             "Give as many numbers for each.");
  if (local.empty())
    return;
  auto padded = local;
  padded.resize(3, 1);
  if (!kernel.requiredLocal.empty() && padded != kernel.requiredLocal)
    refuse(fmt::format("the local size is {}, but {} requires {}", spelt(local), kernel.name,
                       spelt(kernel.requiredLocal)),
           "Leave --local out, and give --global as many dimensions.");
  // NVIDIA reports 256 for every kernel, and runs larger groups all the same.
  if (productOf(local) > device.maxWorkGroupSize)
    refuse(
        fmt::format("the local size {} has {} work-items, but {} allows {}", spelt(local),
                    productOf(local), device.name, device.maxWorkGroupSize),
        fmt::format("Use a smaller --local. The driver vouches for {}.", built.maxWorkGroupSize));
  bool mustDivide = !standard || standard->starts_with("CL1");
  for (size_t i = 0; i < local.size(); ++i) {
    if (i < device.maxWorkItemSizes.size() && local[i] > device.maxWorkItemSizes[i])
      refuse(fmt::format("the local size {} is over the device's limits, {}", spelt(local),
                         spelt(device.maxWorkItemSizes)),
             "Use a smaller --local.");
    if (mustDivide && global[i] % local[i] != 0)
      refuse(fmt::format("the local size {} does not divide the global size {}", spelt(local),
                         spelt(global)),
             fmt::format("Round {} up to {}, and have the kernel skip the extra work-items.",
                         global[i], (global[i] / local[i] + 1) * local[i]));
  }
}

void checkMemory(const std::vector<Argument>& arguments, const Device& device,
                 const BuiltKernel& built) {
  uint64_t localBytes = built.localMemoryBytes, globalBytes = 0;
  for (const Argument& argument : arguments) {
    if (argument.image && !device.images)
      refuse(fmt::format("{} is an image, but {} has no images", argument.name, device.name),
             "Choose another --device.");
    bool isLocal = argument.kind == ParameterKind::local;
    uint64_t limit = isLocal ? device.localMemoryBytes : device.maxBufferBytes;
    if (argument.size > limit)
      refuse(fmt::format("the argument {} has {} bytes, but the device's limit is {}",
                         argument.name, argument.size, limit),
             fmt::format("Give it at most {} elements.", limit / argument.type.size));
    (isLocal ? localBytes : globalBytes) += argument.alias ? 0 : argument.size;
  }
  if (localBytes > device.localMemoryBytes)
    refuse(fmt::format("the kernel needs {} bytes of local memory, but the device has {}",
                       localBytes, device.localMemoryBytes),
           "Use smaller __local arrays and arguments.");
  if (globalBytes > device.globalMemoryBytes)
    refuse(fmt::format("the buffers have {} bytes in all, but the device has {}", globalBytes,
                       device.globalMemoryBytes),
           "Use smaller buffers.");
}

} // namespace clscope
