#pragma once

#include <filesystem>
#include <string>

namespace clscope {

/// A file or folder of LLVM's: the copy that a package carries, or in a build the installed one.
inline std::string bundledOr(const std::filesystem::path& installed) {
  auto copy = std::filesystem::read_symlink("/proc/self/exe").replace_filename("bundled") /
              installed.filename();
  return std::filesystem::exists(copy) ? copy : installed;
}

} // namespace clscope
