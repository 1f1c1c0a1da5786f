#include "server/targets/agents.h"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

namespace clscope {

std::unique_ptr<Agent> startAgent(const Context& context, const std::string& target) {
  if (target != "local")
    fail(Blame::input, "choose the target", fmt::format("there is no target \"{}\"", target),
         "Use --target local.");
  auto agent = std::make_unique<Agent>("the driver", std::vector{companionPath("clscope-agent")});
  Inventory& inventory = agent->inventory;
  inventory = agent->call(InventoryRequest{}, {"list the devices", context.stop});
  // Such an agent is not kept, so that the next request sees a driver installed meanwhile.
  if (std::ranges::all_of(inventory.platforms, &std::vector<Device>::empty, &Platform::devices))
    throw Error(inventory.problems.front());
  return agent;
}

Pool<Agent>::Lease Agents::lease(const Context& context, const std::optional<std::string>& target) {
  constexpr size_t agentsPerTarget = 4;
  std::string name = target.value_or("local");
  std::unique_lock lock(mutex_);
  Pool<Agent>& pool = pools_.try_emplace(name, agentsPerTarget).first->second;
  lock.unlock();
  return pool.lease(context.stop, [&] { return startAgent(context, name); });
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
