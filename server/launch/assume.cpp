#include "server/launch/assume.h"

#include "server/launch/images.h"
#include "server/launch/scalars.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include <bit>
#include <regex>

namespace clscope {
namespace {

/// The dimension whose size an integer with this name most likely is.
std::optional<size_t> dimensionNamed(const std::string& name) {
  static const std::regex patterns[] = {
      std::regex(".*(width|cols|columns|pitch|stride|size|count|len|length|elements|items).*|"
                 "w|n|nx|k|ld[a-z]?|n_.*|num.*|dim|total"),
      std::regex(".*(height|rows).*|h|m|ny"), std::regex(".*depth.*|nz")};
  for (size_t dimension = 3; dimension-- > 0;)
    if (std::regex_match(boost::to_lower_copy(name), patterns[dimension]))
      return dimension;
  return std::nullopt;
}

std::vector<uint64_t> assumeGlobal(const Signature& kernel, const Launch& launch,
                                   const std::map<std::string, Argument>& given) {
  size_t rank = std::max<size_t>(kernel.dimensions, launch.local.size());
  for (size_t i = rank; i < kernel.requiredLocal.size(); ++i)
    rank = kernel.requiredLocal[i] > 1 ? i + 1 : rank;
  std::vector<uint64_t> global(rank, rank == 1 ? 65536 : rank == 2 ? 256 : 32);
  std::optional<uint64_t> smallest;
  for (const auto& [name, argument] : given) {
    if (!argument.isMemory() || argument.size == 0)
      continue;
    // A small table or a single total says nothing about the range.
    if (rank == 1 && argument.kind == ParameterKind::global && argument.count() > 1)
      global[0] = *(smallest = std::min(argument.count(), smallest.value_or(UINT64_MAX)));
    else if (rank > 1 && argument.shape.size() >= rank)
      global.assign(argument.shape.rend() - rank, argument.shape.rend());
  }
  for (const auto& [name, argument] : given) {
    auto dimension = dimensionNamed(name);
    if (argument.kind != ParameterKind::value || smallest || !dimension || !isPlain(argument.type))
      continue;
    long double value = loadNumber(argument.type.fields[0].scalar,
                                   reinterpret_cast<const std::byte*>(argument.bytes.data()));
    if (value >= 1 && value <= INT32_MAX && *dimension < rank)
      std::fill(global.begin() + *dimension,
                name.size() == 1 ? global.end() : global.begin() + *dimension + 1, uint64_t(value));
  }
  const auto& local = launch.local.empty() ? kernel.requiredLocal : launch.local;
  for (size_t i = 0; i < std::min(rank, local.size()); ++i)
    if (local[i] != 0)
      global[i] = (global[i] + local[i] - 1) / local[i] * local[i];
  return global;
}

/// A kernel that knows about its group was written for some size, which its arrays give away.
std::vector<uint64_t> assumeLocal(const Signature& kernel, const std::vector<uint64_t>& global,
                                  uint64_t maxWorkGroupSize) {
  size_t rank = global.size();
  if (!kernel.requiredLocal.empty())
    return {kernel.requiredLocal.begin(), kernel.requiredLocal.begin() + std::min<size_t>(rank, 3)};
  if (!kernel.usesGroups)
    return {};
  uint64_t side = rank == 1 ? 64 : rank == 2 ? 16 : 4;
  if (kernel.localArrayShape.size() == rank)
    side = std::bit_floor(std::ranges::min(kernel.localArrayShape));
  while (side > 1 && productOf(std::vector(rank, side)) > maxWorkGroupSize)
    side /= 2;
  std::vector<uint64_t> local;
  for (uint64_t size : global)
    local.push_back(std::gcd(size, side));
  return local;
}

Json assumeValue(const Parameter& parameter, const std::vector<uint64_t>& global) {
  if (!isPlain(parameter.type))
    return 0;
  Scalar scalar = parameter.type.fields[0].scalar;
  std::string name = boost::to_lower_copy(parameter.name);
  if (auto dimension = dimensionNamed(name); dimension && !isFloat(scalar) && sizeOf(scalar) >= 4)
    return *dimension < global.size() ? global[*dimension] : 1;
  static const std::regex origin(".*(offset|start|first|begin|origin).*");
  return std::regex_match(name, origin) ? 0 : 1;
}

Json assumeArgument(const Parameter& parameter, const Signature& kernel, const Launch& launch,
                    const Device& device) {
  bool hasInputs = std::ranges::any_of(kernel.parameters, [](const Parameter& other) {
    return !other.writable && (other.kind == ParameterKind::global || other.image);
  });
  const char* fill = parameter.writable && hasInputs ? "zeros" : "random";
  std::vector<uint64_t> sizes = launch.global;
  for (size_t i = 0; i < std::min(sizes.size(), launch.offset.size()); ++i)
    sizes[i] += launch.offset[i];
  switch (parameter.kind) {
  case ParameterKind::value:
    return assumeValue(parameter, launch.global);
  case ParameterKind::local:
    return productOf(launch.local);
  case ParameterKind::sampler:
    return "clamp_to_edge,nearest";
  case ParameterKind::constant:
    return fmt::format("{}:random",
                       std::clamp<uint64_t>(device.constantMemoryBytes / 8 / parameter.type.size, 1,
                                            productOf(sizes)));
  case ParameterKind::image:
    sizes.resize(rankOf(*parameter.image), 1);
    [[fallthrough]];
  default:
    return fmt::format("{}:{}", fmt::join(sizes, "x"), fill);
  }
}

} // namespace

std::vector<std::string> Assumed::flags(const Signature& kernel, const Launch& launch) const {
  std::vector<std::string> flags = steps;
  if (global)
    flags.push_back(fmt::format("--global {}", fmt::join(launch.global, ",")));
  if (local)
    flags.push_back(fmt::format("--local {}", fmt::join(launch.local, ",")));
  for (const Parameter& parameter : kernel.parameters) {
    if (!arguments.contains(parameter.name))
      continue;
    const Json& value = launch.args.at(parameter.name);
    flags.push_back(fmt::format("--arg {}={}", parameter.name,
                                value.is_string() ? value.get<std::string>() : dumpJson(value)));
  }
  return flags;
}

Assumed assumeTheRest(Launch& launch, const Signature& kernel,
                      const std::map<std::string, Argument>& given, const Device& device,
                      uint64_t maxWorkGroupSize) {
  Assumed assumed{launch.global.empty()};
  if (assumed.global)
    launch.global = assumeGlobal(kernel, launch, given);
  if (launch.local.empty()) {
    launch.local = assumeLocal(kernel, launch.global, maxWorkGroupSize);
    assumed.local = !launch.local.empty();
  }
  for (const Parameter& parameter : kernel.parameters) {
    if (launch.args.contains(parameter.name))
      continue;
    launch.args[parameter.name] = assumeArgument(parameter, kernel, launch, device);
    assumed.arguments.insert(parameter.name);
  }
  return assumed;
}

} // namespace clscope
