#include "server/lsp/threads.h"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace clscope {
namespace {

constexpr size_t maxIdleThreads = 4;

struct Spare {
  std::function<void()> task;
  std::condition_variable assigned;
};

struct Spares {
  std::mutex mutex;
  std::vector<Spare*> idle;
};

/// Never destroyed, since idle threads are still waiting when the process exits.
Spares& spares = *new Spares;

void work(std::function<void()> first) {
  Spare self{std::move(first)};
  for (;;) {
    std::exchange(self.task, nullptr)();
    std::unique_lock lock(spares.mutex);
    if (spares.idle.size() >= maxIdleThreads)
      return;
    spares.idle.push_back(&self);
    self.assigned.wait(lock, [&] { return self.task != nullptr; });
  }
}

} // namespace

void runDetached(std::function<void()> task) {
  std::lock_guard lock(spares.mutex);
  if (spares.idle.empty()) {
    std::thread(work, std::move(task)).detach();
    return;
  }
  spares.idle.back()->task = std::move(task);
  spares.idle.back()->assigned.notify_one();
  spares.idle.pop_back();
}

} // namespace clscope
