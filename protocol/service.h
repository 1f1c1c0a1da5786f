#pragma once

// The serving half of the link between the server and its workers and agents. A request is
// `{method, params}`; each gets one `{result}` or `{error}`, in order, after any number of events.

#include "protocol/channel.h"
#include "protocol/codec.h"

namespace clscope {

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

private:
  std::map<std::string, std::function<Json(const Json&, Channel&)>> handlers_;
};

/// A constant of this type, in any file of a worker or an agent, adds a handler to its service.
template <class Request> struct Serves {
  explicit Serves(auto handler) { Service::instance().on<Request>(handler); }
};

} // namespace clscope
