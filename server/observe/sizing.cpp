#include "server/observe/sizing.h"

#include "server/observe/checking.h"

#include <fmt/format.h>

namespace clscope {
namespace {

/// The arguments of assumed launches that are known to stay in bounds.
struct FittedLaunches {
  std::mutex mutex;
  Recent<std::map<std::string, Json>> arguments{64};
};

std::string keyOf(const Plan& plan) {
  const Launch& launch = plan.launch;
  std::string key = plan.session.deviceKey() + plan.program->text->hash + plan.kernel.name +
                    dumpJson({launch.global, launch.local, launch.offset, launch.args});
  for (const Argument& argument : plan.arguments)
    key += argument.data.value_or(argument.bytes);
  return hashOf(key);
}

bool grow(Plan& plan, const Checked& checked) {
  const Device& device = plan.session.device();
  std::map<uint32_t, uint64_t> needed;
  for (const FoundFault& found : checked.faults) {
    auto parameter = checked.observer->allocations[found.allocation].parameter;
    if (found.fault == Fault::outside && parameter &&
        plan.assumed.arguments.contains(plan.arguments[*parameter].name))
      needed[*parameter] =
          std::max(needed[*parameter],
                   16 * uint64_t(found.reach) + 15 + checked.observer->sites[found.site].bytes);
  }
  bool grew = false;
  for (auto [index, bytes] : needed) {
    const Argument& argument = plan.arguments[index];
    bool isLocal = argument.kind == ParameterKind::local;
    if (bytes >
        (isLocal ? device.localMemoryBytes : std::min<uint64_t>(device.maxBufferBytes, 1 << 30)))
      continue;
    uint64_t count = bytes / argument.type.size;
    Json& value = plan.launch.args[argument.name];
    if (isLocal)
      value = count;
    else
      value = fmt::format("{}:{}", count,
                          value.get<std::string>().ends_with("zeros") ? "zeros" : "random");
    grew = true;
  }
  return grew;
}

} // namespace

std::vector<Finding> growAssumedBuffers(Plan& plan) try {
  if (!plan.assumed.global && plan.assumed.arguments.empty())
    return {};
  auto& fitted = plan.session.context().get<FittedLaunches>();
  std::string key = keyOf(plan);
  if (std::lock_guard lock(fitted.mutex); auto* known = fitted.arguments.find(key)) {
    if (std::exchange(plan.launch.args, *known) != *known)
      plan.bind();
    return {};
  }
  // Growing a buffer changes what is read from it, which may change what else is touched.
  for (int round = 0;; ++round) {
    Checked checked = check(plan, {Probe::bounds, Probe::division}, false);
    std::erase_if(checked.faults,
                  [](const FoundFault& found) { return found.fault == Fault::division; });
    if (checked.faults.empty())
      break;
    if (round == 6 || !grow(plan, checked))
      return findingsOf(checked, plan);
    plan.bind();
  }
  std::lock_guard lock(fitted.mutex);
  fitted.arguments.put(key, plan.launch.args);
  fitted.arguments.trim();
  return {};
} catch (const NotInstrumented& refusal) {
  plan.warnings.push_back(
      {plan.kernel, "assumed-launch", Severity::warning,
       "the assumed sizes could not be checked, since " + refusal.failure.cause});
  return {};
}

void makeAssumedLaunchSafe(Plan& plan) {
  std::vector<Finding> faults = growAssumedBuffers(plan);
  if (!faults.empty())
    throw Error({Blame::code,
                 "assume a launch",
                 fmt::format("{} goes out of bounds with {}, and larger buffers do not help",
                             plan.kernel.name,
                             fmt::join(plan.assumed.flags(plan.kernel, plan.launch), " ")),
                 "Give the sizes and values that the kernel is meant for, or correct the kernel.",
                 {},
                 faults});
}

} // namespace clscope
