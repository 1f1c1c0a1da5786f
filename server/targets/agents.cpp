#include "server/targets/agents.h"

#include "server/targets/remote.h"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

namespace clscope {
namespace {

std::unique_ptr<Agent> start(const Context& context, const Target& target,
                             std::vector<DoctorStep>* steps) {
  std::vector<DoctorStep> unread;
  if (target.kind != Target::Kind::local)
    return startRemoteAgent(context, target, steps ? *steps : unread);
  return std::make_unique<Agent>("the driver", std::vector{companionPath("clscope-agent")});
}

} // namespace

void takeInventory(const Context& context, Agent& agent, const InventoryRequest& setUp) {
  Inventory& inventory = agent.inventory;
  if (!inventory.platforms.empty())
    return;
  try {
    inventory = agent.call(setUp, {"list the devices", context.stop});
    if (std::ranges::all_of(inventory.platforms, &std::vector<Device>::empty, &Platform::devices))
      throw Error(inventory.problems.front());
  } catch (const Error&) {
    // So that the next request sees a driver installed meanwhile.
    agent.abandon();
    throw;
  }
}

std::unique_ptr<Agent> startAgent(const Context& context, const std::string& target,
                                  InventoryRequest setUp) {
  auto agent = start(context, resolveTarget(target), nullptr);
  if (!setUp.folder.empty() && !agent->scratch.empty())
    setUp.folder = agent->scratch;
  takeInventory(context, *agent, setUp);
  return agent;
}

Pool<Agent>::Lease Agents::lease(const Context& context, const std::optional<std::string>& target) {
  auto agent = connect(context, target);
  takeInventory(context, *agent);
  return agent;
}

Pool<Agent>::Lease Agents::connect(const Context& context, const std::optional<std::string>& name,
                                   std::vector<DoctorStep>* steps, std::optional<double> timeout) {
  constexpr size_t agentsPerTarget = 4;
  Target target = resolveTarget(name.value_or("local"));
  std::unique_lock lock(mutex_);
  // By the settings, so that a change to them takes effect at once.
  Pool<Agent>& pool =
      pools_.try_emplace(dumpJson(encode<TargetSettings>(target)), agentsPerTarget).first->second;
  lock.unlock();
  if (timeout)
    target.connectSeconds = timeout;
  for (bool isNew = false;;) {
    auto agent = pool.lease(context.stop, [&] {
      isNew = true;
      return start(context, target, steps);
    });
    if (isNew || !steps)
      return agent;
    agent->abandon();
  }
}

const Device& chooseDevice(const Inventory& inventory, const std::optional<std::string>& wanted) {
  std::string name = wanted.value_or("gpu");
  bool isIndex = !name.empty() && name.size() < 3 && std::ranges::all_of(name, ::isdigit);
  bool isType = boost::iequals(name, "cpu") || boost::iequals(name, "gpu");
  std::vector<std::string> choices;
  const Device* first = nullptr;
  for (const Platform& platform : inventory.platforms) {
    for (const Device& device : platform.devices) {
      if (isIndex ? std::to_string(device.index) == name
                  : boost::iequals(name, nameOf(device.type)) ||
                        (!isType && boost::icontains(device.name + "\n" + platform.name, name)))
        return device;
      choices.push_back(fmt::format("{} ({}, {})", device.index, device.name, platform.name));
      first = first ? first : &device;
    }
  }
  if (wanted || !first)
    fail(Blame::input, "choose the device", fmt::format("no device matches \"{}\"", name),
         fmt::format("Give --device one of: {}.", fmt::join(choices, ", ")));
  return *first;
}

} // namespace clscope
