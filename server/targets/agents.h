#pragma once

#include "protocol/messages/agent.h"
#include "protocol/messages/doctor.h"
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
  /// The program that it serves alone, since its kernels or channels outlast their launch.
  std::optional<std::string> dedicatedTo;
  /// Whether it holds more than an idle agent should, and so ends with its session.
  bool overfull = false;
  /// On a remote target: the tracer's path, and a folder that goes when the agent does.
  std::string tracer, scratch;
};

/// Takes the inventory, unless the agent has one. Fails, and ends the agent, if it has no device.
void takeInventory(const Context& context, Agent& agent, const InventoryRequest& setUp = {});

/// Starts an agent on the target and takes its inventory, which has at least one device.
std::unique_ptr<Agent> startAgent(const Context& context, const std::string& target,
                                  InventoryRequest setUp = {});

/// The warm agents of every target. Thread-safe.
class Agents {
public:
  Pool<Agent>::Lease lease(const Context& context, const std::optional<std::string>& target);

  /// As `lease`, but the agent may have no inventory yet. With `steps`, it is a new one, and what
  /// was seen on the way to it is added to them. `timeout` bounds logging in.
  Pool<Agent>::Lease connect(const Context& context, const std::optional<std::string>& target,
                             std::vector<DoctorStep>* steps = nullptr,
                             std::optional<double> timeout = {});

private:
  std::mutex mutex_;
  std::map<std::string, Pool<Agent>> pools_;
};

inline bool isFpga(const Device& device) { return device.platform.contains("FPGA"); }
inline bool isFpgaEmulator(const Device& device) {
  return isFpga(device) && device.name.contains("Emulat");
}
/// Such a device loads binaries, and has no compiler.
inline bool isFpgaBoard(const Device& device) { return isFpga(device) && !isFpgaEmulator(device); }

/// The device that --device names. Without it, the first GPU, or else the first device.
const Device& chooseDevice(const Inventory& inventory, const std::optional<std::string>& wanted);

} // namespace clscope
