#pragma once

#include <cstdint>
#include <string>
#include <sys/stat.h>

namespace clscope {

/// Changes whenever the file does. Zero if there is no such regular file.
inline uint64_t stampOf(const std::string& path) {
  struct stat info{};
  if (::stat(path.c_str(), &info) != 0 || !S_ISREG(info.st_mode))
    return 0;
  uint64_t changed = uint64_t(info.st_ctim.tv_sec) * 1'000'000'000 + info.st_ctim.tv_nsec;
  return ((changed * 1'000'003 + info.st_size) * 1'000'003 + info.st_ino) | 1;
}

} // namespace clscope
