#pragma once

#include "protocol/failure.h"
#include "protocol/messages/design.h"
#include "server/commands/context.h"

#include <condition_variable>
#include <deque>
#include <variant>

namespace clscope {

/// Carries requests for snapshots to the profile that is under way, and its answers back. So a
/// design lives no longer than the request that started it. Thread-safe.
class SnapshotRequests {
public:
  struct Asked : SnapshotRequest {
    std::variant<std::monostate, SnapshotResult, Failure> answer;
  };

  /// A profile of `source` that is under way.
  class Listener {
  public:
    Listener(const Context& context, const std::string& source);
    Listener(const Listener&) = delete;
    ~Listener();

    /// The oldest request, or null.
    std::shared_ptr<Asked> take();
    void answer(Asked& asked, decltype(Asked::answer) answer);

  private:
    SnapshotRequests& requests_;
    std::string source_;
  };

  SnapshotResult ask(const Context& context, const SnapshotRequest& request);

private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  /// Both by the source's absolute path.
  std::map<std::string, size_t> listeners_;
  std::map<std::string, std::deque<std::shared_ptr<Asked>>> waiting_;
};

} // namespace clscope
