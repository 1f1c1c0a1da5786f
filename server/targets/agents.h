#pragma once

#include "protocol/messages/agent.h"
#include "server/commands/context.h"
#include "server/process/pool.h"
#include "server/targets/recent.h"

namespace clscope {

/// A running agent, and the server's record of what it holds.
struct Agent : Peer {
  using Peer::Peer;

  Inventory inventory;
  Recent<BuiltProgram> programs{32};
  Recent<bool> data{256 << 20};
  /// A kernel that ran on the CPU may have damaged the agent's own memory.
  bool hasLaunched = false;
};

/// Starts an agent on the target and takes its inventory, which has at least one device.
std::unique_ptr<Agent> startAgent(const Context& context, const std::string& target);

/// The warm agents of every target. Thread-safe.
class Agents {
public:
  Pool<Agent>::Lease lease(const Context& context, const std::optional<std::string>& target);

private:
  std::mutex mutex_;
  std::map<std::string, Pool<Agent>> pools_;
};

/// The device that --device names. Without it, the first GPU, or else the first device.
const Device& chooseDevice(const Inventory& inventory, const std::optional<std::string>& wanted);

} // namespace clscope
