#pragma once

#include <memory>
#include <span>
#include <string_view>

namespace clscope {

/// A block of memory that may be huge. Copies share it.
struct Bytes {
  static Bytes zeroed(size_t size);
  static Bytes copyOf(std::string_view text);
  /// Maps an open file. Changes to the bytes do not reach it.
  static Bytes mapped(int descriptor, size_t size);

  std::string_view text() const { return {reinterpret_cast<char*>(span.data()), span.size()}; }
  template <class T> std::span<T> as() const {
    return {reinterpret_cast<T*>(span.data()), span.size() / sizeof(T)};
  }

  std::span<std::byte> span;
  std::shared_ptr<void> owner;
};

} // namespace clscope
