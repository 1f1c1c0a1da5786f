#include "server/commands/registry.h"
#include "server/targets/agents.h"

namespace clscope {
namespace {

DevicesResult devices(const Context& context, const DevicesRequest& request) {
  auto agent = context.get<Agents>().lease(context, request.target);
  DevicesResult result{{}, agent->inventory.platforms, agent->inventory.problems};
  if (request.device) {
    uint32_t chosen = chooseDevice(agent->inventory, request.device).index;
    for (Platform& platform : result.platforms)
      std::erase_if(platform.devices, [&](const Device& device) { return device.index != chosen; });
    std::erase_if(result.platforms, [](const Platform& p) { return p.devices.empty(); });
  }
  return result;
}

const Command<DevicesRequest> devicesCommand(devices);

} // namespace
} // namespace clscope
