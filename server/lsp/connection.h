#pragma once

#include "protocol/channel.h"
#include "protocol/failure.h"
#include "server/commands/context.h"

#include <atomic>
#include <condition_variable>
#include <map>

namespace clscope {

/// JSON-RPC 2.0 with LSP's lifecycle, cancellation and progress. Notifications are handled in order
/// on the reading thread, so they must be quick. Each request runs on a thread of its own and gets
/// exactly one reply.
class Connection {
public:
  using RequestHandler = std::function<Json(const Context&, const Json& params)>;
  using NotificationHandler = std::function<void(const Json& params)>;

  Connection(int input, int output, Services& services)
      : channel_(input, output, Channel::Encoding::json), services_(services) {}

  /// Handlers are added before run(). That of "initialize" runs on the reading thread.
  void onRequest(const std::string& method, RequestHandler handler);
  /// `prepare` runs on the reading thread, so it sees the documents as the client did when it
  /// asked. It gives the handler for this one request.
  void onOrderedRequest(const std::string& method, std::function<RequestHandler()> prepare);
  void onNotification(const std::string& method, NotificationHandler handler);

  /// Called when the client is done, before waiting for the requests that still run.
  std::function<void()> onEnd;

  /// Thread-safe.
  void notify(const std::string& method, Json params);
  /// Sends a request with no parameters, and ignores the reply. Thread-safe.
  void prompt(const std::string& method);

  /// Serves until "exit" or the end of the input, cancels what still runs, and returns the exit
  /// status that LSP asks for.
  int run();

private:
  enum class Stage { uninitialized, serving, shutDown, exited };

  void dispatch(Json message);
  void startRequest(const Json& id, const std::string& method, Json params);
  Json answer(const RequestHandler& handler, Json& params, const std::stop_token& stop);
  void cancel(const Json& id);
  void cancelAllAndWait();
  void reply(const Json& id, Json outcome);
  void send(Json message);

  Channel channel_;
  Services& services_;
  std::map<std::string, std::function<RequestHandler()>> requestHandlers_;
  std::map<std::string, NotificationHandler> notificationHandlers_;
  Stage stage_ = Stage::uninitialized;
  int exitStatus_ = 1;
  std::atomic<int> prompts_ = 0;

  std::mutex mutex_;
  std::condition_variable finished_;
  std::multimap<Json, std::stop_source> running_;
};

} // namespace clscope
