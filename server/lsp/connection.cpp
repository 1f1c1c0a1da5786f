#include "server/lsp/connection.h"

#include "protocol/codec.h"
#include "server/lsp/threads.h"
#include "server/process/peer.h"

#include <fmt/format.h>

namespace clscope {
namespace {

enum class Code {
  parseError = -32700,
  invalidRequest = -32600,
  methodNotFound = -32601,
  invalidParams = -32602,
  serverNotInitialized = -32002,
  requestCancelled = -32800,
  requestFailed = -32803,
};

constexpr size_t maxRunningRequests = 1024;

Json errorOf(Code code, const Failure& failure) {
  return {{"error", {{"code", code}, {"message", failure.cause}, {"data", encode(failure)}}}};
}

Json refusal(Code code, std::string cause, std::string fix) {
  return errorOf(code, {Blame::input, "read the request", std::move(cause), std::move(fix)});
}

/// Reports on a request's `workDoneToken`, from the first report until destroyed.
class WorkDone {
public:
  WorkDone(Connection& connection, Json token)
      : connection_(connection), token_(std::move(token)) {}
  ~WorkDone() {
    if (begun_)
      send({{"kind", "end"}});
  }

  void report(const std::string& message, std::optional<double> fraction) {
    std::lock_guard lock(mutex_);
    Json value{{"kind", begun_ ? "report" : "begin"}, {"message", message}, {"cancellable", true}};
    if (!std::exchange(begun_, true))
      value["title"] = "clscope";
    if (fraction)
      value["percentage"] = int(std::clamp(*fraction, 0.0, 1.0) * 100);
    send(value);
  }

private:
  void send(const Json& value) {
    if (!token_.is_null())
      connection_.notify("$/progress", {{"token", token_}, {"value", value}});
  }

  Connection& connection_;
  Json token_;
  std::mutex mutex_;
  bool begun_ = false;
};

} // namespace

void Connection::onRequest(const std::string& method, RequestHandler handler) {
  onOrderedRequest(method, [handler = std::move(handler)] { return handler; });
}

void Connection::onOrderedRequest(const std::string& method,
                                  std::function<RequestHandler()> prepare) {
  requestHandlers_[method] = std::move(prepare);
}

void Connection::onNotification(const std::string& method, NotificationHandler handler) {
  notificationHandlers_[method] = std::move(handler);
}

void Connection::notify(const std::string& method, Json params) {
  Json message{{"method", method}};
  message["params"] = std::move(params);
  send(std::move(message));
}

void Connection::prompt(const std::string& method) {
  send({{"id", fmt::format("clscope-{}", ++prompts_)}, {"method", method}});
}

int Connection::run() {
  while (stage_ != Stage::exited) {
    try {
      dispatch(channel_.receive());
    } catch (const Error& error) {
      reply(nullptr, errorOf(Code::parseError, error.failure));
    } catch (const Disconnected&) {
      break;
    }
  }
  cancelAllAndWait();
  return exitStatus_;
}

void Connection::dispatch(Json message) {
  bool isRequest = message.contains("id");
  if (isRequest && !message.contains("method") &&
      (message.contains("result") || message.contains("error")))
    return;
  Json id = isRequest ? message["id"] : Json();
  if (!message.is_object() || !message["method"].is_string() || id.is_structured()) {
    reply(id.is_structured() ? Json() : id,
          refusal(Code::invalidRequest, "the message is not a JSON-RPC request",
                  R"(Send one object with "jsonrpc": "2.0", an "id" and a "method".)"));
    return;
  }
  std::string method = message["method"];
  Json params = message["params"].is_null() ? Json::object() : std::move(message["params"]);

  if (isRequest) {
    startRequest(id, method, std::move(params));
  } else if (method == "exit") {
    stage_ = Stage::exited;
  } else if (method == "$/cancelRequest" && params.is_object()) {
    cancel(params["id"]);
  } else if (auto found = notificationHandlers_.find(method);
             found != notificationHandlers_.end() && stage_ == Stage::serving) {
    try {
      found->second(params);
    } catch (const std::exception& exception) {
      notify("window/logMessage", {{"type", 1}, {"message", method + ": " + exception.what()}});
    }
  }
}

void Connection::startRequest(const Json& id, const std::string& method, Json params) {
  auto found = requestHandlers_.find(method);
  if (stage_ == Stage::uninitialized && method == "initialize") {
    Json outcome = answer(found->second(), params, {});
    if (outcome.contains("result"))
      stage_ = Stage::serving;
    reply(id, outcome);
  } else if (stage_ == Stage::uninitialized) {
    reply(id, refusal(Code::serverNotInitialized, "the server has not been initialized",
                      "Send the \"initialize\" request first."));
  } else if (stage_ == Stage::shutDown || method == "initialize") {
    reply(id, refusal(Code::invalidRequest, fmt::format("\"{}\" comes too late", method),
                      "Send \"initialize\" once, and only \"exit\" after \"shutdown\"."));
  } else if (method == "shutdown") {
    cancelAllAndWait();
    stage_ = Stage::shutDown;
    exitStatus_ = 0;
    reply(id, {{"result", nullptr}});
  } else if (found == requestHandlers_.end()) {
    reply(id, refusal(Code::methodNotFound, fmt::format("there is no method \"{}\"", method),
                      "See docs/protocol.md for the methods."));
  } else if (std::lock_guard lock(mutex_); running_.size() >= maxRunningRequests) {
    reply(id, refusal(Code::requestFailed,
                      fmt::format("{} requests are already running", maxRunningRequests),
                      "Wait for replies before sending more."));
  } else {
    auto entry = running_.emplace(id, std::stop_source());
    runDetached([this, entry, handler = found->second(), params = std::move(params)]() mutable {
      reply(entry->first, answer(handler, params, entry->second.get_token()));
      std::lock_guard lock(mutex_);
      running_.erase(entry);
      finished_.notify_all();
    });
  }
}

Json Connection::answer(const RequestHandler& handler, Json& params, const std::stop_token& stop) {
  Json token;
  if (params.contains("workDoneToken")) {
    token = params["workDoneToken"];
    params.erase("workDoneToken");
  }
  WorkDone workDone(*this, token);
  try {
    Json outcome;
    outcome["result"] =
        handler({services_, stop, std::bind_front(&WorkDone::report, &workDone)}, params);
    return outcome;
  } catch (const Cancelled& cancelled) {
    return errorOf(Code::requestCancelled, {Blame::input, "finish the request", cancelled.what(),
                                            "Send it again if it is still wanted."});
  } catch (const std::exception& exception) {
    Failure failure = failureOf(exception);
    return errorOf(failure.blame == Blame::input ? Code::invalidParams : Code::requestFailed,
                   failure);
  }
}

void Connection::cancel(const Json& id) {
  std::lock_guard lock(mutex_);
  // A request that has had its reply may linger here, and its ID be in use again.
  for (auto [entry, end] = running_.equal_range(id); entry != end; ++entry)
    entry->second.request_stop();
}

void Connection::cancelAllAndWait() {
  if (onEnd)
    onEnd();
  std::unique_lock lock(mutex_);
  for (auto& [id, source] : running_)
    source.request_stop();
  finished_.wait(lock, [this] { return running_.empty(); });
}

void Connection::reply(const Json& id, Json outcome) {
  outcome["id"] = id;
  send(std::move(outcome));
}

void Connection::send(Json message) {
  message["jsonrpc"] = "2.0";
  try {
    channel_.send(message);
  } catch (const Disconnected&) {
    // The reading thread sees the client go, and stops everything.
    return;
  }
}

} // namespace clscope
