#include "server/process/peer.h"

#include <fmt/format.h>

namespace clscope {

Clock::time_point deadlineAfter(double seconds) {
  constexpr double year = 3.2e7;
  return Clock::now() + std::chrono::microseconds(int64_t(std::min(seconds, year) * 1e6));
}

Peer::Peer(std::string name, const std::vector<std::string>& command)
    : name_(std::move(name)), child_(command),
      channel_(child_.stdoutPipe(), child_.stdinPipe(), Channel::Encoding::messagePack) {}

void Peer::abandon() {
  broken_ = true;
  child_.kill();
}

Json Peer::exchange(const char* method, Json params, const Call& call) {
  if (call.stop.stop_requested())
    throw Cancelled();
  auto lost = [&](const std::string& what, std::string fix, bool timedOut) {
    Failure failure{Blame::environment, call.step, name_ + " " + what, std::move(fix)};
    if (std::string log = child_.recentStderr(); !log.empty())
      failure.log = log;
    return PeerLost(failure, timedOut);
  };

  Json reply;
  // Until the reply is in, the stream is out of step, whatever is thrown.
  broken_ = true;
  try {
    std::stop_callback killOnCancel(call.stop, [this] { child_.kill(); });
    channel_.deadline = deadlineAfter(call.timeoutSeconds);
    reply["method"] = method;
    reply["params"] = std::move(params);
    channel_.send(reply);
    if (call.sendData)
      call.sendData(channel_);
    while (reply = channel_.receive(), !reply.contains("result") && !reply.contains("error"))
      if (call.onEvent)
        call.onEvent(reply, channel_);
  } catch (const DeadlinePassed&) {
    child_.kill();
    throw lost(fmt::format("did not finish within {:g} s", call.timeoutSeconds),
               "If the work really takes that long, raise --timeout.", true);
  } catch (const Disconnected&) {
    if (call.stop.stop_requested())
      throw Cancelled();
    throw lost(fmt::format("ended unexpectedly ({})", child_.finish()),
               "Try again. If it happens again, the log shows what it printed last.", false);
  }
  if (call.stop.stop_requested())
    throw Cancelled();
  broken_ = false;
  if (reply.contains("error"))
    throw Error(decode<Failure>(reply["error"]));
  return std::move(reply["result"]);
}

} // namespace clscope
