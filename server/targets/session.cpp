#include "server/targets/session.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <numeric>

namespace clscope {
namespace {

using namespace std::chrono_literals;

constexpr double patienceSeconds = 600;

/// Launches take turns on a device, or each would slow the other's timing. The wait is bounded, so
/// that an endless kernel holds nothing up for long.
class DeviceTurns {
public:
  class Turn {
  public:
    Turn(const Context& context, const std::string& device) : turns_(context.get<DeviceTurns>()) {
      std::unique_lock lock(turns_.mutex_);
      use_ = &turns_.uses_[device];
      turns_.freed_.wait_for(lock, context.stop, 2s, [&] { return use_->now == 0; });
      waitedInVain_ = use_->now++ > 0;
      number_ = ++use_->ever;
    }
    ~Turn() {
      std::lock_guard lock(turns_.mutex_);
      --use_->now;
      turns_.freed_.notify_all();
    }
    bool shared() const {
      std::lock_guard lock(turns_.mutex_);
      return waitedInVain_ || use_->ever != number_;
    }

  private:
    friend DeviceTurns;
    struct Use {
      uint64_t now = 0, ever = 0;
    };
    DeviceTurns& turns_;
    Use* use_;
    uint64_t number_;
    bool waitedInVain_;
  };

private:
  std::mutex mutex_;
  std::condition_variable_any freed_;
  std::map<std::string, Turn::Use> uses_;
};

void blameKernel(PeerLost& lost, const std::string& kernel, double timeout) {
  Failure& failure = lost.failure;
  failure.blame = Blame::code;
  if (lost.timedOut) {
    failure.cause =
        fmt::format("the kernel {} timed out: it did not finish within {:g} s", kernel, timeout);
    failure.fix =
        "Look for a loop that never ends or a barrier that some work-items skip. If it is "
        "only slow, raise --timeout; some drivers also compile in the first launch.";
  } else {
    failure.cause = fmt::format("the kernel {} crashed: {}", kernel, failure.cause);
    failure.fix =
        "It probably went out of bounds. clscope sanitize, with the same launch, finds where.";
  }
}

/// Autorun kernels spin until their process ends, and channels keep what a launch left in them.
bool needsOwnAgent(const Device& device, const ProgramText& program) {
  return isFpga(device) &&
         (program.isBinary || program.text.contains("autorun") || program.text.contains("channel"));
}

} // namespace

std::string hashOf(std::string_view bytes) {
  XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

ProgramText::ProgramText(std::string text, const CompileOptions& options) : text(std::move(text)) {
  std::vector<std::string> words = options.options;
  if (options.std)
    words.push_back("-cl-std=" + *options.std);
  this->options = fmt::to_string(fmt::join(words, " "));
  hash = hashOf(hashOf(this->text) + this->options);
}

uint64_t KernelCall::bytes() const {
  uint64_t total = 0;
  for (const BoundArgument& argument : arguments)
    total += argument.alias ? 0 : argument.size;
  return total;
}

Session::Session(const Context& context, const Placement& placement, AgentKind kind)
    : context_(context), placement_(placement), kind_(kind) {
  if (placement.timeout && *placement.timeout <= 0)
    fail(Blame::input, "read the launch", "the timeout is not above zero", "Give it in seconds.");
  context.progress("opening the device");
  agent_ = obtainAgent();
  device_ = chooseDevice(agent_->inventory, placement.device);
}

Pool<Agent>::Lease Session::obtainAgent() const {
  if (kind_ == AgentKind::warm)
    return context_.get<Agents>().lease(context_, placement_.target);
  return {startAgent(context_, placement_.target.value_or("local")).release(),
          std::default_delete<Agent>()};
}

Session::~Session() {
  if (agent_ && (agent_->dedicatedTo || agent_->overfull))
    endAgent();
}

void Session::endAgent() {
  if (agent_)
    agent_->abandon();
  agent_.reset();
}

void Session::restart() {
  endAgent();
  agent_ = obtainAgent();
}

void Session::restart(const InventoryRequest& setUp) {
  endAgent();
  agent_ = {startAgent(context_, placement_.target.value_or("local"), setUp).release(),
            std::default_delete<Agent>()};
}

std::string Session::deviceKey() const {
  return fmt::format("{} {} {}", placement_.target.value_or("local"), device_.index, device_.name);
}

std::string Session::nameOnAgent(const ProgramText& program) const {
  return fmt::format("{} {}", device_.index, program.hash);
}

auto Session::retryingOnFreshAgent(const auto& work) {
  for (;;) {
    // An earlier step of this request may have lost its agent, and carried on.
    if (!agent_ || !agent_->usable())
      restart();
    bool suspect = agent_->hasLaunched;
    try {
      return work();
    } catch (const PeerLost& lost) {
      if (lost.timedOut || !suspect)
        throw;
    }
  }
}

BuiltProgram Session::build(const ProgramText& program, std::optional<double> timeoutSeconds) {
  std::string name = nameOnAgent(program);
  if (agent_ && agent_->dedicatedTo && agent_->dedicatedTo != name)
    restart();
  return retryingOnFreshAgent([&] {
    if (BuiltProgram* known = agent_->programs.find(name)) {
      known->reused = true;
      return *known;
    }
    context_.progress("building");
    if (needsOwnAgent(device_, program))
      agent_->dedicatedTo = name;
    auto sendBinary = [&](Channel& channel) {
      if (program.isBinary)
        channel.send(Json::object(), std::as_bytes(std::span(program.text)));
    };
    BuiltProgram built = agent_->call(
        CompileRequest{device_.index, name, program.isBinary ? "" : program.text, program.options,
                       agent_->programs.trim(), program.isBinary},
        {"build the program", context_.stop, timeoutSeconds.value_or(patienceSeconds), sendBinary});
    agent_->programs.put(name, built);
    return built;
  });
}

std::string Session::binary(const ProgramText& program) {
  return agent_->call(BinaryRequest{nameOnAgent(program)},
                      {"get the binary", context_.stop, patienceSeconds});
}

Launched Session::launch(const KernelCall& call) {
  return retryingOnFreshAgent([&] {
    if (BuiltProgram built = build(*call.program); !built.succeeded)
      throw Error({Blame::environment, "build the program",
                   fmt::format("the driver rejects clscope's kernel {}", call.kernel),
                   "Please report this, with the log.", built.log});
    return launchOnce(call);
  });
}

Launched Session::launchOnce(const KernelCall& call) {
  DeviceStep only{call, call.kernel, std::vector<uint32_t>(call.arguments.size())};
  std::iota(only.arguments.begin(), only.arguments.end(), 0);
  LaunchRequest request{nameOnAgent(*call.program),
                        call.steps.value_or(std::vector{only}),
                        {},
                        call.repetition,
                        bool(call.watch),
                        call.collector};
  request.reusesInputs = call.reusesInputs;
  for (const BoundArgument& argument : call.arguments) {
    DeviceArgument& passed = request.arguments.emplace_back(argument);
    passed.sent = passed.data && !agent_->data.find(*passed.data);
    if (passed.sent)
      agent_->data.put(*passed.data, true, std::max<uint64_t>(passed.size, 1 << 20));
  }
  uint64_t usualSpare = std::min<uint64_t>(256 << 20, device_.globalMemoryBytes / 16);
  uint64_t extra = call.recurs && call.bytes() > usualSpare ? call.bytes() : 0;
  agent_->overfull |= extra > 0;
  request.spareBytes = usualSpare + extra;
  request.forget = agent_->data.trim(extra);

  double timeout = call.timeoutSeconds.value_or(placement_.timeout.value_or(60));
  bool inKernel = false;
  Launched launched{.outputs = std::vector<Bytes>(call.arguments.size())};
  auto sendData = [&](Channel& channel) {
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      if (!request.arguments[i].sent)
        continue;
      context_.progress("sending " + call.arguments[i].name);
      channel.send(Json::object(), call.arguments[i].load().span);
    }
  };
  auto onEvent = [&](const Json& event, Channel& channel) {
    if (event.contains("watching")) {
      inKernel = true;
      channel.deadline = deadlineAfter(patienceSeconds);
      if (auto order = call.watch(decode<WatchReport>(event["watching"])))
        channel.send(encode(*order));
      return;
    }
    inKernel = event.contains("launching");
    channel.deadline = deadlineAfter(inKernel ? timeout : patienceSeconds);
    if (inKernel) {
      context_.progress(
          fmt::format("running {}, launch {}", call.kernel, event["launching"].get<size_t>() + 1));
    } else if (event.contains("output")) {
      size_t index = event["output"];
      Bytes& output = launched.outputs.at(index);
      if (!output.owner)
        output = Bytes::zeroed(call.arguments[index].readBack);
      auto rest =
          output.span.subspan(std::min(event.value("offset", size_t(0)), output.span.size()));
      channel.receiveData(rest.first(std::min(rest.size(), channel.dataLeft())));
    }
  };

  std::optional<DeviceTurns::Turn> turn;
  if (call.timed)
    turn.emplace(context_, deviceKey());
  agent_->hasLaunched = true;
  try {
    static_cast<LaunchTimes&>(launched) = agent_->call(
        request, {"run " + call.kernel, context_.stop, patienceSeconds, sendData, onEvent});
  } catch (PeerLost& lost) {
    if (inKernel)
      blameKernel(lost, call.kernel, timeout);
    throw;
  } catch (const Error& error) {
    // After a fault a GPU's context is dead, and after a failed allocation data may be missing.
    if (error.failure.blame != Blame::input)
      agent_->abandon();
    throw;
  }
  launched.shared = turn && turn->shared();
  return launched;
}

} // namespace clscope
