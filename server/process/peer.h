#pragma once

#include "protocol/channel.h"
#include "protocol/codec.h"
#include "server/process/child.h"

#include <atomic>
#include <stop_token>

namespace clscope {

struct Cancelled : std::exception {
  const char* what() const noexcept override { return "the request was cancelled"; }
};

/// A peer crashed or ran out of time. Catch this to say what that means for the step at hand.
struct PeerLost : Error {
  PeerLost(Failure failure, bool timedOut) : Error(std::move(failure)), timedOut(timedOut) {}
  bool timedOut;
};

Clock::time_point deadlineAfter(double seconds);

struct Call {
  /// What the call is for, as a failure would name it: "build the program".
  std::string step;
  std::stop_token stop;
  double timeoutSeconds = 60;
  /// Sends the raw data that the request describes, in messages of its own.
  std::function<void(Channel&)> sendData;
  /// Receives each message before the reply. May read its data and move the deadline.
  std::function<void(const Json&, Channel&)> onEvent;
};

/// A worker or an agent: a child that runs a Service. One thread calls it at a time. Neither Clang
/// nor a driver can be interrupted, so cancellation and time-outs kill it.
class Peer {
public:
  Peer(std::string name, const std::vector<std::string>& command);
  Peer(std::string name, std::unique_ptr<Child> child);
  virtual ~Peer() = default;

  /// Throws Cancelled, PeerLost, or the Error that the peer's handler threw.
  template <class Request> Request::Result call(const Request& request, const Call& call) {
    return decode<typename Request::Result>(exchange(Request::method, encode(request), call),
                                            "a reply");
  }
  Json exchange(const char* method, Json params, const Call& call);

  bool usable() const { return !broken_ && child_->running(); }
  /// Ends a peer whose state can no longer be trusted.
  void abandon();

protected:
  struct Loss {
    /// Of the step at hand, or of the link to the peer.
    Failure failure;
    bool ofLink = false;
  };
  /// Ends the child, whose output has closed or fallen silent, and says what became of the peer.
  virtual Loss explainLoss(const Call& call, bool silent);
  Loss crash(const Call& call, const std::string& ending) const;

  std::unique_ptr<Child> child_;
  Channel channel_;
  /// Held during a call.
  std::mutex calling_;
  Clock::time_point lastCall_ = Clock::now();

private:
  std::string name_;
  std::atomic<bool> broken_ = false;
};

} // namespace clscope
