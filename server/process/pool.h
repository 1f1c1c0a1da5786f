#pragma once

#include "server/process/peer.h"

#include <condition_variable>
#include <memory>

namespace clscope {

/// Keeps peers warm and lends each to one thread at a time. Thread-safe. `T` has `usable()`.
template <class T> class Pool {
public:
  /// Gives the peer back when destroyed, or ends it if it is no longer usable.
  using Lease = std::unique_ptr<T, std::function<void(T*)>>;

  explicit Pool(size_t limit) : limit_(limit) {}

  /// Lends the most recently used peer, or a new one from `start`. Waits while all are lent.
  Lease lease(const std::stop_token& stop, const std::function<std::unique_ptr<T>()>& start) {
    std::unique_lock lock(mutex_);
    if (!returned_.wait(lock, stop, [this] { return lent_ < limit_; }))
      throw Cancelled();
    ++lent_;
    std::unique_ptr<T> peer;
    for (; !idle_.empty() && !(peer && peer->usable()); idle_.pop_back())
      peer = std::move(idle_.back());
    lock.unlock();
    try {
      if (!peer || !peer->usable())
        peer = start();
    } catch (...) {
      takeBack(nullptr);
      throw;
    }
    return Lease(peer.release(), [this](T* lent) { takeBack(std::unique_ptr<T>(lent)); });
  }

  void endIdle() {
    std::vector<std::unique_ptr<T>> ending;
    std::lock_guard lock(mutex_);
    ending.swap(idle_);
  }

private:
  void takeBack(std::unique_ptr<T> peer) {
    if (peer && !peer->usable())
      peer.reset();
    std::lock_guard lock(mutex_);
    if (peer)
      idle_.push_back(std::move(peer));
    --lent_;
    returned_.notify_all();
  }

  size_t limit_;
  std::mutex mutex_;
  std::condition_variable_any returned_;
  std::vector<std::unique_ptr<T>> idle_;
  size_t lent_ = 0;
};

} // namespace clscope
