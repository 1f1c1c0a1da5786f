#pragma once

#include "protocol/channel.h"
#include "protocol/failure.h"
#include "server/commands/context.h"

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
  void onNotification(const std::string& method, NotificationHandler handler);

  /// Thread-safe.
  void notify(const std::string& method, Json params);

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
  std::map<std::string, RequestHandler> requestHandlers_;
  std::map<std::string, NotificationHandler> notificationHandlers_;
  Stage stage_ = Stage::uninitialized;
  int exitStatus_ = 1;

  std::mutex mutex_;
  std::condition_variable finished_;
  std::multimap<Json, std::stop_source> running_;
};

} // namespace clscope
