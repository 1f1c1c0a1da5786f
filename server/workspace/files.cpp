#include "server/workspace/files.h"

#include "protocol/failure.h"
#include "server/process/descriptor.h"

#include <fmt/format.h>

#include <atomic>
#include <charconv>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>

namespace clscope {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot(const char* verb, const std::string& path, std::string_view reason) {
  fail(Blame::input, fmt::format("{} {}", verb, path),
       fmt::format("cannot {} {}: {}", verb, path, reason),
       "Check the path and its permissions. Paths in a run file are relative to that file.");
}

std::string pathOfUri(std::string_view uri) {
  std::string path;
  for (size_t i = uri.find('/', std::strlen("file://")); i < uri.size(); ++i) {
    unsigned char byte = uri[i];
    if (byte == '%' && i + 2 < uri.size() &&
        std::from_chars(&uri[i + 1], &uri[i + 2] + 1, byte, 16).ec == std::errc())
      i += 2;
    path += char(byte);
  }
  return path;
}

std::pair<Descriptor, size_t> openToRead(const std::string& path) {
  // Without O_NONBLOCK, opening a FIFO would wait for a writer.
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat info{};
  if (file.get() < 0 || ::fstat(file.get(), &info) != 0)
    cannot("read", path, std::strerror(errno));
  if (!S_ISREG(info.st_mode))
    cannot("read", path, S_ISDIR(info.st_mode) ? "it is a folder" : "it is not a regular file");
  return {std::move(file), info.st_size};
}

bool writeAll(const Descriptor& file, std::initializer_list<std::string_view> pieces) {
  for (std::string_view piece : pieces)
    for (ssize_t size = 0; !piece.empty(); piece.remove_prefix(size))
      if (size = ::write(file.get(), piece.data(), piece.size()); size < 0)
        return false;
  return true;
}

} // namespace

std::string absolutePath(const std::string& path, const std::string& base) {
  fs::path whole = (base.empty() ? fs::current_path() : fs::path(base)) /
                   (path.starts_with("file://") ? pathOfUri(path) : path);
  fs::path resolved;
  for (const fs::path& part : whole) {
    std::error_code ignored;
    // After a link, ".." means the parent of where the link leads.
    if (part == ".." && fs::is_symlink(resolved, ignored))
      resolved = fs::weakly_canonical(resolved, ignored);
    if (part == "..")
      resolved = resolved.parent_path();
    else if (part != "." && !part.empty())
      resolved /= part;
  }
  return resolved;
}

std::optional<std::string> readTextIfPresent(const std::string& path) {
  if (::access(path.c_str(), F_OK) != 0)
    return std::nullopt;
  return readText(path);
}

std::string readText(const std::string& path) {
  auto [file, size] = openToRead(path);
  if (size > 64 << 20)
    cannot("read", path, "it is over the limit of 64 MiB for a text file");
  std::string text(size, '\0');
  ssize_t got = ::read(file.get(), text.data(), size);
  if (got < 0)
    cannot("read", path, std::strerror(errno));
  text.resize(got);
  return text;
}

void requireWritable(const std::string& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored))
    cannot("write", path, "it is a folder");
  fs::path place = fs::exists(path, ignored) ? fs::path(path) : fs::absolute(path).parent_path();
  if (::access(place.c_str(), W_OK) != 0)
    cannot("write", path, std::strerror(errno));
}

void writeAtomically(const std::string& path, std::initializer_list<std::string_view> pieces) {
  requireWritable(path);
  struct stat old{};
  bool exists = ::stat(path.c_str(), &old) == 0;
  // Renaming over /dev/null or a FIFO would replace it.
  if (exists && !S_ISREG(old.st_mode)) {
    if (!writeAll(Descriptor(::open(path.c_str(), O_WRONLY | O_CLOEXEC)), pieces))
      cannot("write", path, std::strerror(errno));
    return;
  }
  // The new file can then have the old one's memory.
  if (old.st_size > 1 << 20)
    ::posix_fadvise(Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC)).get(), 0, 0,
                    POSIX_FADV_DONTNEED);
  static std::atomic<unsigned> serial;
  fs::path destination = fs::weakly_canonical(fs::absolute(path));
  fs::path temporary =
      destination.parent_path() / fmt::format(".clscope-{}-{}.tmp", ::getpid(), serial++);
  Descriptor file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.get() < 0 || (exists && ::fchmod(file.get(), old.st_mode) != 0) ||
      !writeAll(file, pieces) || ::rename(temporary.c_str(), destination.c_str()) != 0) {
    std::string reason = std::strerror(errno);
    ::unlink(temporary.c_str());
    cannot("write", path, reason);
  }
}

Bytes mapFile(const std::string& path) {
  auto [file, size] = openToRead(path);
  return Bytes::mapped(file.get(), size);
}

} // namespace clscope
