#include "server/observe/profilers.h"

#include "server/targets/dialect.h"

#include <fmt/format.h>

namespace clscope {
namespace {

/// The clocks that the device may have, best first. Only building shows whether it does.
std::vector<DeviceClock> likelyClocks(const Device& device) {
  std::vector<DeviceClock> clocks;
  if (device.platform.starts_with("NVIDIA"))
    clocks.push_back(DeviceClock::ptx);
  if (device.type == DeviceType::cpu && isPocl(device))
    clocks.push_back(DeviceClock::x86);
  if (std::ranges::contains(device.extensions, "cl_khr_kernel_clock"))
    clocks.push_back(DeviceClock::khr);
  return clocks;
}

std::shared_ptr<const Observer> buildWithBestClock(Plan& plan, InstrumentRequest& request,
                                                   bool noClock) {
  for (DeviceClock clock :
       noClock ? std::vector<DeviceClock>() : likelyClocks(plan.session.device())) {
    request.clock = clock;
    try {
      return buildObserver(plan, request);
    } catch (const NotInstrumented&) {
      continue;
    }
  }
  request.clock = DeviceClock::none;
  return buildObserver(plan, request);
}

Sampling chooseSamples(const Plan& plan, const ProfileRequest& given, InstrumentRequest& request) {
  constexpr uint64_t mostThreads = 1 << 18, tracedItems = 1024, eventsEach = 1024;
  uint64_t native =
      plan.session.device().type == DeviceType::gpu ? plan.built.preferredMultiple : 0;
  uint64_t warp = given.warpSize.value_or(native ? native : 32);
  if (warp == 0 || warp > 256)
    fail(Blame::input, "check the launch", fmt::format("the warp size is {}", warp),
         "Give one from 1 to 256.");
  uint64_t groups = request.groupCount(), size = request.groupSize();

  GroupSample& threads = request.threads;
  threads.size = native ? native : size;
  threads.perGroup = (size + threads.size - 1) / threads.size;
  if (groups * threads.perGroup > mostThreads)
    threads.perGroup = 1;
  // Odd, so that it does not keep step with the device's way of dealing groups out.
  threads.groupStride = groups / (2 * mostThreads) | 1;
  threads.groups = (groups + threads.groupStride - 1) / threads.groupStride;

  GroupSample& traces = request.traces;
  traces.size = eventsEach;
  traces.perGroup = std::min(size, std::max<uint64_t>(256 / warp, 1) * warp);
  traces.groups = std::min(groups, tracedItems / traces.perGroup);
  traces.groupStride = groups / traces.groups;
  return {warp == native ? Origin::counted : Origin::modelled, uint32_t(warp), traces.groups,
          groups,
          fmt::format("From the real addresses and branches of up to {} steps of {} work-items in "
                      "each of {} of the {} "
                      "groups, for warps of {}, segments of 32 bytes and 32 banks of 4 bytes.",
                      eventsEach - 1, traces.perGroup, traces.groups, groups, warp)};
}

} // namespace

Profilers buildProfilers(Plan& plan, const ProfileRequest& given,
                         const std::vector<std::string>& moreOptions) {
  InstrumentRequest request = instrumentRequest(plan, {Probe::counts, Probe::timeline});
  request.options.options.append_range(moreOptions);
  Sampling sampling = chooseSamples(plan, given, request);
  auto counter = buildWithBestClock(plan, request, given.noClock == true);
  request.probes = {Probe::trace};
  return {counter, buildObserver(plan, request), sampling};
}

} // namespace clscope
