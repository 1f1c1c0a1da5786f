#pragma once

#include <map>
#include <mutex>
#include <string>

namespace clscope {

/// The text of the files that are open in the editor, by absolute path. Thread-safe.
class Documents {
public:
  void set(const std::string& path, std::string text) {
    std::lock_guard lock(mutex_);
    texts_[path] = std::move(text);
  }
  void close(const std::string& path) {
    std::lock_guard lock(mutex_);
    texts_.erase(path);
  }
  std::map<std::string, std::string> snapshot() const {
    std::lock_guard lock(mutex_);
    return texts_;
  }

private:
  mutable std::mutex mutex_;
  std::map<std::string, std::string> texts_;
};

} // namespace clscope
