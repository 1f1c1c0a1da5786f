#pragma once

#include "server/workspace/text.h"

#include <mutex>

namespace clscope {

/// The text of the files that are open in the editor, by absolute path. Thread-safe.
class Documents {
public:
  using Texts = std::map<std::string, SharedText>;

  void set(const std::string& path, std::string text, int64_t version = 0) {
    auto shared = std::make_shared<const Text>(std::move(text), version);
    std::lock_guard lock(mutex_);
    texts_[path] = std::move(shared);
  }
  void close(const std::string& path) {
    std::lock_guard lock(mutex_);
    texts_.erase(path);
  }
  /// Null unless the file is open.
  SharedText find(const std::string& path) const {
    std::lock_guard lock(mutex_);
    auto found = texts_.find(path);
    return found == texts_.end() ? nullptr : found->second;
  }
  /// Copies no text.
  Texts texts() const {
    std::lock_guard lock(mutex_);
    return texts_;
  }
  std::map<std::string, std::string> snapshot() const {
    std::map<std::string, std::string> copies;
    for (const auto& [path, text] : texts())
      copies[path] = text->bytes();
    return copies;
  }

private:
  mutable std::mutex mutex_;
  Texts texts_;
};

} // namespace clscope
