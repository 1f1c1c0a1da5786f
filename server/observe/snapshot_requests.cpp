#include "server/observe/snapshot_requests.h"

#include "server/process/peer.h"
#include "server/workspace/files.h"

namespace clscope {

SnapshotRequests::Listener::Listener(const Context& context, const std::string& source)
    : requests_(context.get<SnapshotRequests>()), source_(absolutePath(source)) {
  std::lock_guard lock(requests_.mutex_);
  ++requests_.listeners_[source_];
  requests_.changed_.notify_all();
}

SnapshotRequests::Listener::~Listener() {
  std::lock_guard lock(requests_.mutex_);
  if (--requests_.listeners_[source_] == 0) {
    requests_.listeners_.erase(source_);
    requests_.waiting_.erase(source_);
  }
  requests_.changed_.notify_all();
}

std::shared_ptr<SnapshotRequests::Asked> SnapshotRequests::Listener::take() {
  std::lock_guard lock(requests_.mutex_);
  auto& waiting = requests_.waiting_[source_];
  if (waiting.empty())
    return nullptr;
  auto oldest = waiting.front();
  waiting.pop_front();
  return oldest;
}

void SnapshotRequests::Listener::answer(Asked& asked, decltype(Asked::answer) answer) {
  std::lock_guard lock(requests_.mutex_);
  asked.answer = std::move(answer);
  requests_.changed_.notify_all();
}

SnapshotResult SnapshotRequests::ask(const Context& context, const SnapshotRequest& request) {
  std::string source = absolutePath(request.source);
  auto asked = std::make_shared<Asked>(request);
  std::unique_lock lock(mutex_);
  auto listening = [&] { return listeners_.contains(source); };
  // Each request has a thread, so one that follows the profile's may come here first.
  if (changed_.wait_for(lock, context.stop, std::chrono::seconds(2), listening)) {
    waiting_[source].push_back(asked);
    changed_.wait(lock, context.stop, [&] { return asked->answer.index() != 0 || !listening(); });
  }
  if (const auto* result = std::get_if<SnapshotResult>(&asked->answer))
    return *result;
  if (const auto* failure = std::get_if<Failure>(&asked->answer))
    throw Error(*failure);
  if (context.stop.stop_requested())
    throw Cancelled();
  fail(Blame::input, "take a snapshot", "no design from " + source + " is running",
       "Send opencl/profile with this \"source\" and \"watch\": true, and do not wait for its "
       "reply.");
}

} // namespace clscope
