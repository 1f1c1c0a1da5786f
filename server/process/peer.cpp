#include "server/process/peer.h"

#include "protocol/limits.h"

#include <fmt/format.h>

namespace clscope {

Clock::time_point deadlineAfter(double seconds) {
  constexpr double year = 3.2e7;
  return Clock::now() + std::chrono::microseconds(int64_t(std::min(seconds, year) * 1e6));
}

Peer::Peer(std::string name, const std::vector<std::string>& command)
    : Peer(std::move(name), std::make_unique<Child>(command)) {}

Peer::Peer(std::string name, std::unique_ptr<Child> child)
    : child_(std::move(child)),
      channel_(child_->stdoutPipe(), child_->stdinPipe(), Channel::Encoding::messagePack),
      name_(std::move(name)) {}

void Peer::abandon() {
  broken_ = true;
  child_->kill();
}

Peer::Loss Peer::explainLoss(const Call& call, bool) {
  std::string ending = child_->finish(), printed = child_->recentStderr();
  size_t note = printed.rfind(overLimitNote);
  if (note == printed.npos)
    return crash(call, ending);
  return {{Blame::input, call.step,
           fmt::format("cannot {}: {}", call.step, printed.substr(note + overLimitNote.size())),
           "Look for macros or includes that multiply each other. If the code really is that "
           "large, split it."}};
}

Peer::Loss Peer::crash(const Call& call, const std::string& ending) const {
  return {{Blame::environment, call.step, fmt::format("{} ended unexpectedly ({})", name_, ending),
           "Try again. If it happens again, the log shows what it printed last."}};
}

Json Peer::exchange(const char* method, Json params, const Call& call) {
  if (call.stop.stop_requested()) {
    // The caller has noted the data as sent.
    if (call.sendData)
      abandon();
    throw Cancelled();
  }
  auto withLog = [&](Failure failure) {
    if (std::string log = child_->recentStderr(); !log.empty())
      failure.log = log;
    return failure;
  };

  std::lock_guard lock(calling_);
  bool answered = false;
  Json reply;
  // Until the reply is in, the stream is out of step, whatever is thrown.
  broken_ = true;
  try {
    std::stop_callback killOnCancel(call.stop, [this] { child_->kill(); });
    channel_.deadline = deadlineAfter(call.timeoutSeconds);
    reply["method"] = method;
    reply["params"] = std::move(params);
    channel_.send(reply);
    if (call.sendData)
      call.sendData(channel_);
    while (reply = channel_.receive(), !reply.contains("result") && !reply.contains("error")) {
      answered = true;
      if (call.onEvent)
        call.onEvent(reply, channel_);
    }
  } catch (const DeadlinePassed&) {
    child_->kill();
    throw PeerLost(
        withLog({Blame::environment, call.step,
                 fmt::format("{} did not finish within {:g} s", name_, call.timeoutSeconds),
                 "If the work really takes that long, raise --timeout."}),
        true);
  } catch (const Disconnected& disconnected) {
    if (call.stop.stop_requested())
      throw Cancelled();
    Loss loss = explainLoss(call, dynamic_cast<const Silent*>(&disconnected) != nullptr);
    // Work that has begun is not to blame for a link. A link that was cut while it lay idle is
    // like a peer that died then: a fresh one may be tried.
    if (loss.ofLink && answered)
      throw Error(withLog(loss.failure));
    throw PeerLost(withLog(loss.failure), false);
  }
  lastCall_ = Clock::now();
  if (call.stop.stop_requested())
    throw Cancelled();
  broken_ = false;
  if (reply.contains("error"))
    throw Error(decode<Failure>(reply["error"]));
  return std::move(reply["result"]);
}

} // namespace clscope
