#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <vector>

namespace clscope {

inline size_t coreCount() { return std::max(std::thread::hardware_concurrency(), 1U); }

/// Runs `work` for each index, on every core. The first exception stops what has not started.
inline void inParallel(size_t count, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  auto drain = [&] {
    try {
      for (size_t index = 0; (index = next++) < count;)
        work(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min(count, coreCount()))
    helpers.push_back(std::async(std::launch::async, drain));
  drain();
  for (auto& helper : helpers)
    helper.get();
}

} // namespace clscope
