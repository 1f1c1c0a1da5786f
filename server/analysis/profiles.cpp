#include "server/analysis/profiles.h"

#include "server/commands/registry.h"
#include "server/targets/session.h"
#include "server/workspace/files.h"

#include <boost/algorithm/string/predicate.hpp>

namespace clscope {
namespace {

const PublishedSchema schema("device-profile",
                             [] { return fileSchema<DeviceProfile>("A clscope device profile"); });

DeviceProfile parseProfile(std::string_view text, const std::string& origin) {
  auto profile = decode<DeviceProfile>(parseJson(text, origin), origin);
  UnitCapacity unit = profile.unit.value_or(UnitCapacity());
  for (uint32_t count :
       {profile.waveSize, profile.cacheLineBytes, profile.localBanks.value_or(1), unit.waves,
        unit.groups, unit.schedulers, unit.registers, unit.registerStep})
    if (count == 0 || count > 4096)
      fail(Blame::input, "read " + origin, fmt::format("{} has a count of {}", origin, count),
           "Give each size of a wave, line, bank or unit as a number from 1 to 4096.");
  if (profile.backend && !std::ranges::all_of(profile.processor.value_or("?"), [](unsigned char c) {
        return std::isalnum(c) || c == '_';
      }))
    fail(Blame::input, "read " + origin, origin + " names a back end, but no processor of it",
         "Give \"processor\", such as gfx1030 or sm_90.");
  if (profile.name.empty())
    profile.name = std::filesystem::path(origin).stem();
  return profile;
}

const std::vector<DeviceProfile>& builtInProfiles() {
  static const auto profiles = [] {
    std::vector<DeviceProfile> all;
    for (const char* text : {
#include "built_in_profiles.inc"
         })
      all.push_back(parseProfile(text, "a built-in profile"));
    return all;
  }();
  return profiles;
}

} // namespace

DeviceProfile profileNamed(const std::string& name) {
  if (name.ends_with(".json"))
    return parseProfile(readText(absolutePath(name)), name);
  std::vector<std::string> names;
  for (const DeviceProfile& profile : builtInProfiles()) {
    bool isShortName =
        profile.fpga ? boost::iequals(name, "fpga") : boost::istarts_with(profile.name, name + "-");
    if (isShortName || boost::iequals(profile.name, name) || profile.processor == name)
      return profile;
    names.push_back(profile.name);
  }
  fail(Blame::input, "choose the device profile", fmt::format("there is no profile \"{}\"", name),
       fmt::format("Use a .json file, or one of: {}.", fmt::join(names, ", ")));
}

void addMacrosOf(const DeviceProfile& profile, CompileOptions& options) {
  if (profile.fpga)
    options.defines.try_emplace("INTELFPGA_CL", MacroValue{"1"});
}

DeviceProfile captureProfile(const Context& context, const Placement& placement) {
  Session session(context, placement);
  const Device& device = session.device();
  BuiltProgram probe =
      session.build({"__kernel void probe(__global int *out) { out[get_global_id(0)] = 0; }", {}});
  if (probe.kernels.empty())
    throw Error({Blame::environment, "capture the device's profile",
                 device.name + " could not build a trivial kernel", "Run clscope doctor.",
                 probe.log});

  DeviceProfile profile{
      .name = device.name,
      .description = fmt::format("{}, driver {}", device.platform, device.driverVersion),
      .addressBits = device.addressBits,
      .fp64 = std::ranges::contains(device.extensions, "cl_khr_fp64"),
      .fpga = std::ranges::contains(device.extensions, "cl_intel_channels"),
      .maxWorkGroupSize = device.maxWorkGroupSize,
      .localMemoryBytes = device.localMemoryBytes,
      .constantMemoryBytes = device.constantMemoryBytes,
      .waveSize = uint32_t(std::clamp<uint64_t>(probe.kernels[0].preferredMultiple, 1, 4096))};
  profile
      .sources["addressBits, fp64, fpga, maxWorkGroupSize, localMemoryBytes, constantMemoryBytes"] =
      "clGetDeviceInfo";
  profile.sources["waveSize"] = "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE of a trivial kernel";
  profile.sources["cacheLineBytes"] =
      device.cacheLineBytes ? "clGetDeviceInfo" : "Assumed: the driver reports none";
  if (device.cacheLineBytes)
    profile.cacheLineBytes = std::min(device.cacheLineBytes, 4096U);
  // AMD's drivers name a device by its processor.
  if (device.name.starts_with("gfx")) {
    profile.backend = Backend::amdgcn;
    profile.processor = device.name.substr(0, device.name.find(':'));
  }
  return profile;
}

} // namespace clscope
