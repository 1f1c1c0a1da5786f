#pragma once

#include <cstdlib>
#include <filesystem>

namespace clscope {

/// Where a file of the user's cache belongs. Its folder is made if it can be: work that a cache
/// only speeds up must go on without one.
inline std::filesystem::path cachePath(const std::filesystem::path& name) {
  const char *base = std::getenv("XDG_CACHE_HOME"), *home = std::getenv("HOME");
  auto folder = base && *base ? std::filesystem::path(base)
                              : std::filesystem::path(home ? home : "/nonexistent") / ".cache";
  auto path = folder / "clscope" / name;
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  return path;
}

} // namespace clscope
