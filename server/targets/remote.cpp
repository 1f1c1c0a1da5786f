#include "server/targets/remote.h"

#include "protocol/service.h"
#include "server/targets/diagnosis.h"
#include "server/targets/install.h"

#include <fmt/format.h>

#include <cstring>
#include <thread>

namespace clscope {
namespace {

/// An agent at the far end of a link, which may be cut without notice.
class RemoteAgent : public Agent {
public:
  RemoteAgent(const Target& target, std::unique_ptr<Child> launcher)
      : Agent("the driver on " + target.name, std::move(launcher)), target_(target) {
    channel_.silenceLimit = std::chrono::milliseconds(int(target.silenceSeconds * 1000));
    keeper_ = std::jthread(std::bind_front(&RemoteAgent::keepLink, this));
  }

private:
  /// Beats. Between calls, gives up a link that has gone quiet, so that the next request does not
  /// wait on it, and one that is not in use, which may be holding a cluster's GPU.
  void keepLink(const std::stop_token& stop) {
    auto limit = *channel_.silenceLimit;
    std::mutex unshared;
    std::unique_lock sleeping(unshared);
    std::condition_variable_any timer;
    auto heard = Clock::now();
    while (timer.wait_for(sleeping, stop, limit / 10, [] { return false; }),
           !stop.stop_requested()) {
      channel_.beat();
      std::unique_lock idle(calling_, std::try_to_lock);
      auto now = Clock::now();
      if (!idle || channel_.takeBeats())
        heard = now;
      if (idle && (now - std::max(heard, lastCall_) > limit / 3 ||
                   now - lastCall_ > std::chrono::duration<double>(target_.idleSeconds)))
        return abandon();
    }
  }

  Loss explainLoss(const Call& call, bool silent) override {
    // Its last words come after its output has closed.
    if (!silent)
      child_->waitFor(5);
    std::string ending = child_->finish(), printed = child_->recentStderr();
    size_t note = printed.rfind(endedNote);
    if (!silent && note != printed.npos && !printed.contains(lostLinkNote)) {
      int status = std::atoi(printed.c_str() + note + endedNote.size());
      return crash(call, status > 128 ? ::strsignal(status - 128)
                                      : fmt::format("exit status {}", status));
    }
    std::string said = lastLine(printed.substr(0, note));
    return {{Blame::environment, "keep the link",
             fmt::format("the link to {} {} while trying to {}{}", target_.name,
                         silent ? "fell silent" : "was cut", call.step,
                         silent ? "" : fmt::format(" ({})", said.empty() ? ending : said)),
             "Try again: the next request reconnects. If it recurs, check the cable or network, "
             "whether the target froze or restarted, and any time limit of its scheduler."},
            true};
  }

  Target target_;
  std::jthread keeper_;
};

/// Only someone at the command line can answer a prompt. A server's stdin is no terminal.
bool couldAsk(const Target& target, const Failure& failure) {
  std::string log = failure.log.value_or("");
  return target.kind == Target::Kind::ssh && ::isatty(STDIN_FILENO) && ::isatty(STDERR_FILENO) &&
         (log.contains("Permission denied (") || log.starts_with("Host key verification failed"));
}

std::pair<Shell, Machine> logIn(const Context& context, const Target& target, bool prompts) {
  try {
    Shell shell(context, target, prompts);
    Machine machine = examineMachine(shell, target);
    return {std::move(shell), machine};
  } catch (const Error& error) {
    if (prompts || !couldAsk(target, error.failure))
      throw;
  }
  return logIn(context, target, true);
}

} // namespace

std::unique_ptr<Agent> startRemoteAgent(const Context& context, const Target& target,
                                        std::vector<DoctorStep>& steps) {
  auto start = Clock::now();
  steps.push_back({"reach", target.address});
  auto [shell, machine] = [&] {
    try {
      return logIn(context, target, false);
    } catch (const Error& error) {
      if (error.failure.step == reachStep)
        steps.pop_back();
      throw;
    }
  }();
  steps.push_back({"log in", fmt::format("as {} on {}, in {} ms", machine.user, machine.host,
                                         (Clock::now() - start) / std::chrono::milliseconds(1))});
  context.progress("starting the agent on " + target.name);
  std::filesystem::path binaries = binariesFor(machine, target);
  steps.push_back({"architecture", fmt::format("{}{}{}", machine.platform(),
                                               machine.libc.empty() ? "" : ", ", machine.libc)});
  Installed installed = installAndStart(context, shell, target, binaries, steps);
  auto agent = std::make_unique<RemoteAgent>(target, shell.release());
  agent->tracer = installed.tracer;
  agent->scratch = installed.scratch;
  return agent;
}

} // namespace clscope
