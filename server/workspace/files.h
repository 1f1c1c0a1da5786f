#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace clscope {

/// Resolves a path or a file: URI against the folder `base`, or else the working folder. Keeps
/// symbolic links, so that results name files as the user does.
std::string absolutePath(const std::string& path, const std::string& base = {});

/// The contents of a source or configuration file, or nothing if there is no such file.
std::optional<std::string> readTextIfPresent(const std::string& path);
std::string readText(const std::string& path);

/// Replaces the file with the pieces, all or nothing.
void writeAtomically(const std::string& path, std::initializer_list<std::string_view> pieces);
/// Fails as writing would, so that a mistyped path is found before the work is done.
void requireWritable(const std::string& path);

/// A block of memory that may be huge. Copies share it.
struct Bytes {
  static Bytes zeroed(size_t size);
  /// Maps the file. Changes to the bytes do not reach it.
  static Bytes ofFile(const std::string& path);

  std::string_view text() const { return {reinterpret_cast<char*>(span.data()), span.size()}; }

  std::span<std::byte> span;
  std::shared_ptr<void> owner;
};

} // namespace clscope
