#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <typeindex>
#include <vector>

namespace clscope {

/// What outlives a request: pools, caches, open documents. There is one of each type, made on first
/// use, and each must be thread-safe. One may use those that it asked for in its constructor until
/// it is destroyed.
class Services {
public:
  Services() = default;
  Services(const Services&) = delete;
  ~Services() {
    while (!made_.empty()) {
      auto last = std::move(made_.back().second);
      made_.pop_back();
    }
  }

  template <class T> T& get() {
    std::lock_guard lock(mutex_);
    for (const auto& [type, service] : made_)
      if (type == typeid(T))
        return *static_cast<T*>(service.get());
    std::shared_ptr<T> service;
    if constexpr (std::is_constructible_v<T, Services&>)
      service = std::make_shared<T>(*this);
    else
      service = std::make_shared<T>();
    made_.emplace_back(typeid(T), service);
    return *service;
  }

private:
  std::recursive_mutex mutex_;
  std::vector<std::pair<std::type_index, std::shared_ptr<void>>> made_;
};

/// What a command knows of the request that it serves.
struct Context {
  Services& services;
  std::stop_token stop;
  /// Thread-safe. May be empty.
  std::function<void(const std::string& message, std::optional<double> fraction)> onProgress;
  /// The descriptor that a program which the command starts may print to. Unset over JSON-RPC.
  std::optional<int> console;

  template <class T> T& get() const { return services.get<T>(); }
  void progress(const std::string& message, std::optional<double> fraction = {}) const {
    if (onProgress)
      onProgress(message, fraction);
  }
};

} // namespace clscope
