#pragma once

#include "protocol/bytes.h"
#include "server/targets/agents.h"

namespace clscope {

std::string hashOf(std::string_view bytes);

/// What a driver is given to build.
struct ProgramText {
  ProgramText(std::string text, const CompileOptions& options);
  std::string text;
  std::string options;
  std::string hash;
  /// Whether `text` holds a binary.
  bool isBinary = false;
};

/// An argument, and the means to get its `data` if the agent lacks it.
struct BoundArgument : DeviceArgument {
  std::function<Bytes()> load;
};

struct KernelCall : Geometry {
  std::shared_ptr<const ProgramText> program;
  std::string kernel;
  std::vector<BoundArgument> arguments;
  Repetition repetition;
  /// In place of the placement's.
  std::optional<double> timeoutSeconds;
  /// Whether its times matter, so that it should wait until no other request has the device.
  bool timed = true;
  /// Whether many like it will follow, so that the agent should keep its data, however large.
  bool recurs = false;
  /// See LaunchRequest.
  bool reusesInputs = false;
  /// In place of the geometry and one kernel that takes all the arguments. `kernel` then only
  /// names them for messages.
  std::optional<std::vector<DeviceStep>> steps;
  /// Makes it a watched launch: see LaunchRequest. Gives no order in answer to the last report.
  std::function<std::optional<WatchOrder>(const WatchReport&)> watch;
  std::string collector;

  /// Of all its arguments.
  uint64_t bytes() const;
};

struct Launched : LaunchTimes {
  /// By argument: the bytes that were read back.
  std::vector<Bytes> outputs;
  /// Whether another request had the device at the same time.
  bool shared = false;
};

/// One request's use of one device, through an agent that it has to itself.
class Session {
public:
  /// An `extra` agent is started for this session and ends with it. So a request that needs many
  /// neither waits for the few warm ones nor keeps them from other requests.
  enum class AgentKind { warm, extra };
  Session(const Context& context, const Placement& placement, AgentKind kind = AgentKind::warm);
  Session(const Session&) = delete;
  ~Session();

  const Context& context() const { return context_; }
  const Device& device() const { return device_; }
  const Inventory& inventory() const { return agent_->inventory; }
  /// Names the device among those of all targets.
  std::string deviceKey() const;

  /// A compile error is a result, not a failure. A build may take `timeoutSeconds` if that is
  /// given, and otherwise ten minutes.
  BuiltProgram build(const ProgramText& program, std::optional<double> timeoutSeconds = {});
  std::string binary(const ProgramText& program);
  /// Builds the program if need be. The placement's time-out bounds each launch.
  Launched launch(const KernelCall& call);
  /// Replaces the agent, after a kernel that may have damaged it. Fails if the target is gone.
  void restart();
  /// The same, with an agent of its own. On a remote target, the folder is a temporary one there.
  void restart(const InventoryRequest& setUp);

private:
  Pool<Agent>::Lease obtainAgent() const;
  void endAgent();
  Launched launchOnce(const KernelCall& call);
  std::string nameOnAgent(const ProgramText& program) const;
  /// Replaces an agent that an earlier kernel may have damaged, so that a crash is blamed rightly.
  auto retryingOnFreshAgent(const auto& work);

  const Context& context_;
  Placement placement_;
  AgentKind kind_;
  Pool<Agent>::Lease agent_;
  Device device_;
};

} // namespace clscope
