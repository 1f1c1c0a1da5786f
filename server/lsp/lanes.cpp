#include "server/lsp/lanes.h"

#include "server/process/workers.h"

namespace clscope::lsp {
namespace {

using namespace std::chrono_literals;

constexpr size_t maxLanes = 4;
constexpr auto patience = 1s;
constexpr double timeoutSeconds = 30;
/// A header that was to blame may have been put right on disk since.
constexpr auto fatalFor = 10s;

} // namespace

Lanes::Lanes() : lanes_(1) {
  try {
    lanes_.front().peer = Workers::start();
  } catch (const Error&) {
    // The first question will try again, and report why.
    return;
  }
}

Lanes::Lane& Lanes::acquire(const View& view, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  auto isHeldUp = [&](const Lane& lane) {
    return lane.busyWith && lane.busyWith != view.path && Clock::now() - lane.busySince > patience;
  };
  for (;;) {
    if (stop.stop_requested() || ending_.stop_requested())
      throw Cancelled();
    if (auto found = fatal_.find(view.path); found != fatal_.end()) {
      const Fatal& fatal = found->second;
      if (fatal.view.texts == view.texts && fatal.view.options == view.options &&
          Clock::now() - fatal.when < fatalFor)
        throw Error(fatal.failure);
    }
    Lane*& lane = laneOf_.try_emplace(view.path, &lanes_.front()).first->second;
    if (isHeldUp(*lane)) {
      auto other = std::ranges::find_if_not(lanes_, isHeldUp);
      if (other != lanes_.end())
        lane = &*other;
      else if (lanes_.size() < maxLanes)
        lane = &lanes_.emplace_back();
    }
    if (!lane->busyWith) {
      lane->busyWith = view.path;
      lane->busySince = Clock::now();
      return *lane;
    }
    released_.wait_for(lock, 100ms);
  }
}

void Lanes::release(Lane& lane) {
  std::lock_guard lock(mutex_);
  lane.busyWith.reset();
  released_.notify_all();
}

Lanes::Turn::Turn(Lanes& lanes, const View& view, editor::Subject& subject,
                  const std::stop_token& stop)
    : lanes_(lanes), view_(view), lane_(lanes.acquire(view, stop)) {
  if (!lane_.peer || !lane_.peer->usable()) {
    lane_.peer.reset();
    lane_.known.clear();
  }
  subject.path = view.path;
  subject.options = view.options;
  subject.includer = view.includer;
  std::erase_if(lane_.known, [&](const auto& entry) {
    bool isGone = !view.texts.contains(entry.first) && (entry.second || entry.first != view.path);
    if (isGone)
      subject.closed.push_back(entry.first);
    return isGone;
  });
  lane_.known.try_emplace(view.path);
  for (const auto& [path, text] : view.texts)
    if (std::exchange(lane_.known[path], text) != text)
      subject.unsaved[path] = text->bytes();
}

Lanes::Turn::~Turn() { lanes_.release(lane_); }

Json Lanes::Turn::exchange(const char* method, Json params,
                           const std::function<void(const Json&)>& onEvent) try {
  if (!lane_.peer)
    lane_.peer = Workers::start();
  return lane_.peer->exchange(method, std::move(params),
                              {"read " + view_.path,
                               lanes_.ending_.get_token(),
                               timeoutSeconds,
                               {},
                               [&](const Json& event, Channel&) { onEvent(event); }});
} catch (PeerLost& lost) {
  lost.failure.fix = "Undo the last edit, or comment code out until the cause is found. Other "
                     "files are not affected.";
  std::lock_guard lock(lanes_.mutex_);
  lanes_.fatal_[view_.path] = {view_, lost.failure, Clock::now()};
  throw;
}

void Lanes::forgetClosed(const Documents::Texts& open) {
  auto isClosed = [&](const auto& entry) { return !open.contains(entry.first); };
  std::unique_lock lock(mutex_);
  std::erase_if(laneOf_, isClosed);
  std::erase_if(fatal_, isClosed);
  for (Lane& lane : lanes_) {
    if (lane.busyWith || !lane.peer)
      continue;
    editor::SyncRequest request;
    for (const auto& entry : lane.known)
      if (isClosed(entry))
        request.closed.push_back(entry.first);
    std::erase_if(lane.known, isClosed);
    bool isWanted = &lane == &lanes_.front() || std::ranges::any_of(laneOf_, [&](auto& entry) {
      return entry.second == &lane;
    });
    if (!isWanted)
      lane.peer.reset();
    try {
      if (isWanted && !request.closed.empty())
        lane.peer->call(request, {"close files", ending_.get_token()});
    } catch (const std::exception&) {
      lane.peer.reset();
    }
  }
}

} // namespace clscope::lsp
