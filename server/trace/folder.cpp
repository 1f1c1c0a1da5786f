#include "server/trace/folder.h"

#include "protocol/codec.h"
#include "server/tracer/format.h"
#include "server/workspace/cache.h"
#include "server/workspace/files.h"

#include <fmt/chrono.h>

#include <fcntl.h>
#include <filesystem>
#include <mutex>
#include <regex>
#include <set>
#include <sys/file.h>

namespace clscope::trace {
namespace {

namespace fs = std::filesystem;

constexpr auto infoFile = "clscope-trace.json";
constexpr size_t logsKept = 10;

[[noreturn]] void refuse(const std::string& cause) {
  fail(Blame::input, "make the log's folder", cause, "Give --log a new or empty folder.");
}

/// Leaves whatever the user has put there.
void clear(const fs::path& log) {
  static const std::regex own(
      R"(\d+\.(calls|cl(\.\d+)?)|[-\d]+\.(in|out)|shared|loaded|output|stand-in|profile\.mon|clscope-trace\.json)");
  for (const auto& entry : fs::directory_iterator(log))
    if (std::regex_match(entry.path().filename().string(), own))
      fs::remove_all(entry);
}

std::string newFolderInCache() {
  fs::path parent = cachePath("traces");
  std::error_code error;
  fs::create_directories(parent, error);
  std::string path =
      parent / fmt::format("{:%Y%m%d-%H%M%S}-XXXXXX", fmt::localtime(std::time(nullptr)));
  if (!::mkdtemp(path.data()))
    refuse(fmt::format("cannot make a folder in {}: {}", parent.string(), std::strerror(errno)));

  std::set<fs::path, std::greater<>> earlier(fs::directory_iterator(parent), {});
  // A recent one may still be on someone's screen.
  auto recent = fs::file_time_type::clock::now() - std::chrono::hours(1);
  for (size_t age = 0; const fs::path& log : earlier)
    if (++age > logsKept && fs::last_write_time(log, error) < recent && isLog(log) && !isLive(log))
      fs::remove_all(log, error);
  return path;
}

Descriptor openShared(const std::string& log, int flags) {
  return Descriptor(::open((fs::path(log) / tracer::sharedFile).c_str(), flags | O_CLOEXEC, 0600));
}

} // namespace

NewLog::NewLog(const std::optional<std::string>& path)
    : path_(absolutePath(path ? *path : newFolderInCache())) {
  std::error_code error;
  if (fs::create_directories(path_, error); error)
    refuse(fmt::format("cannot make {}: {}", path_, error.message()));
  if (isLive(path_))
    refuse(path_ + " is being written by another trace");
  if (isLog(path_))
    clear(path_);
  else if (!fs::is_empty(path_))
    refuse(path_ + " holds other files");
  lock_ = openShared(path_, O_RDWR | O_CREAT);
  if (::flock(lock_.get(), LOCK_SH) != 0)
    refuse(fmt::format("cannot write and lock a file in {}", path_));
}

void NewLog::describe(const RunInfo& info) const {
  writeAtomically(fs::path(path_) / infoFile, {dumpJson(encode(info), 1), "\n"});
}

bool isLog(const std::string& path) {
  return ::access((fs::path(path) / infoFile).c_str(), F_OK) == 0;
}

bool isLive(const std::string& log) {
  // Two who asked at once would each take the other for a writer.
  static std::mutex asking;
  std::lock_guard lock(asking);
  Descriptor file = openShared(log, O_RDONLY);
  bool held = ::flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  ::flock(file.get(), LOCK_UN);
  return held;
}

RunInfo runInfoOf(const std::string& log) {
  if (!isLog(log))
    fail(Blame::input, "read the log", log + " is not the folder of a trace's log",
         "Give the \"log\" of a trace's result. Only the newest are kept, unless --log chose the "
         "folder.");
  std::string path = fs::path(log) / infoFile;
  return decode<RunInfo>(parseJson(readText(path), path), path);
}

std::string outputFileOf(const std::string& log) { return log + "/output"; }

std::string recentOutputOf(const std::string& log) {
  if (!fs::exists(outputFileOf(log)))
    return {};
  Bytes file = mapFile(outputFileOf(log));
  std::string_view text = file.text();
  return std::string(text.substr(text.size() - std::min<size_t>(text.size(), 64 << 10)));
}

} // namespace clscope::trace
