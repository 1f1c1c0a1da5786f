#pragma once

// The serving half of the link between the server and its workers and agents. A request is
// `{method, params}`; each gets one `{result}` or `{error}`, in order, after any number of events.

#include "protocol/channel.h"
#include "protocol/codec.h"

#include <atomic>

namespace clscope {

/// Set for a service on another machine, to Channel::silenceLimit in milliseconds.
constexpr auto silenceVariable = "CLSCOPE_SILENCE_LIMIT";
/// Starts the lines that matter among those that a login prints. Such a service says "started".
constexpr std::string_view replyMark = "@clscope@ ";
/// What it prints to stderr when it leaves because the link is cut.
constexpr std::string_view lostLinkNote = "clscope-agent: the link is gone\n";

class Service {
public:
  /// The process's one service.
  static Service& instance();

  /// Serves `handler(Request)`, or `handler(Request, Channel&)` where raw data or events flow.
  template <class Request, class Handler> void on(Handler handler) {
    handlers_[Request::method] = [handler](const Json& params, Channel& channel) {
      if constexpr (std::invocable<Handler, Request>)
        return encode(handler(decode<Request>(params)));
      else
        return encode(handler(decode<Request>(params), channel));
    };
  }

  /// Serves on stdio. From here on, whatever else prints to stdout goes to stderr. Ends the
  /// process as soon as stdin closes, even while a handler is stuck.
  [[noreturn]] void run();

  /// A process group that must not outlive this process, or 0.
  std::atomic<int> dependentGroup = 0;

private:
  std::map<std::string, std::function<Json(const Json&, Channel&)>> handlers_;
};

/// A constant of this type, in any file of a worker or an agent, adds a handler to its service.
template <class Request> struct Serves {
  explicit Serves(auto handler) { Service::instance().on<Request>(handler); }
};

} // namespace clscope
