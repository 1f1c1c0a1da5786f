#include "protocol/messages/recording.h"
#include "protocol/service.h"
#include "server/process/descriptor.h"
#include "server/trace/hook.h"
#include "server/tracer/format.h"

#include <fmt/format.h>

#include <csignal>
#include <cstring>
#include <dirent.h>
#include <fcntl.h>
#include <filesystem>
#include <ftw.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

namespace clscope {
namespace {

using namespace std::chrono_literals;

// Folders are read through the C library: on 32-bit systems the C++ one may have been built without
// large-file support, and then finds them empty.

void removeFolder(const std::filesystem::path& folder) {
  auto remove = [](const char* path, const struct stat*, int, FTW*) { return std::remove(path); };
  ::nftw(folder.c_str(), remove, 8, FTW_DEPTH | FTW_PHYS);
}

/// Sends what has changed in a folder's files. The tracer completes records in place, through
/// memory, so neither sizes nor times tell.
class Mirror {
public:
  void update(const std::filesystem::path& folder, Channel& channel) {
    std::unique_ptr<DIR, int (*)(DIR*)> list(::opendir(folder.c_str()), ::closedir);
    while (const dirent* entry = list ? ::readdir(list.get()) : nullptr) {
      std::filesystem::path path = folder / entry->d_name;
      if (struct stat info{}; ::stat(path.c_str(), &info) == 0 && S_ISREG(info.st_mode))
        updateFile(path, info.st_size, channel);
    }
  }

private:
  void updateFile(const std::filesystem::path& path, uint64_t size, Channel& channel) {
    constexpr size_t blockSize = 64 << 10;
    Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    auto& hashes = hashes_[path.filename()];
    hashes.resize(size / blockSize + 1);
    std::string block;
    for (uint64_t offset = 0; std::optional<size_t>& sent : hashes) {
      block.resize(std::min<uint64_t>(blockSize, size - offset));
      block.resize(std::max<ssize_t>(::pread(file.get(), block.data(), block.size(), offset), 0));
      if (size_t hash = std::hash<std::string>()(block); std::exchange(sent, hash) != hash)
        channel.send({{"file", path.filename().string()}, {"size", size}, {"offset", offset}},
                     std::as_bytes(std::span(block)));
      offset += blockSize;
    }
  }

  std::map<std::string, std::vector<std::optional<size_t>>> hashes_;
};

struct Pipe {
  Pipe() {
    int ends[2];
    if (::pipe2(ends, O_CLOEXEC) != 0)
      throw std::system_error(errno, std::generic_category());
    reading = Descriptor(ends[0]);
    writing = Descriptor(ends[1]);
    // So that printing does not hold the application up between requests.
    ::fcntl(ends[0], F_SETPIPE_SZ, 1 << 20);
  }
  Descriptor reading, writing;
};

class Recording {
public:
  explicit Recording(const RecordRequest& request) : log_(request.log) {
    removeFolder(log_);
    if (::mkdir(log_.c_str(), 0700) != 0)
      fail(Blame::environment, "make the log's folder",
           fmt::format("cannot make {} on the target: {}", request.log, std::strerror(errno)),
           "Free some space there, or give the target another \"folder\" in its settings.");
    trace::Environment given = request.environment;
    if (const char* library = std::getenv("CLSCOPE_OPENCL_LIBRARY"))
      given.try_emplace(tracer::libraryVariable, library);
    spawn(request, trace::tracerEnvironment(
                       {request.tracer, request.log, request.hook, request.captures}, given));
  }

  std::optional<int32_t> follow(int signal, Channel& channel) {
    if (signal)
      ::kill(-pid_, signal);
    int status = 0;
    bool ended = false;
    for (auto start = Clock::now(); !ended && Clock::now() - start < 200ms;) {
      passOutput(channel, 10);
      ended = ::waitpid(pid_, &status, WNOHANG) == pid_;
    }
    if (auto start = Clock::now(); ended || start > nextUpdate_) {
      mirror_.update(log_, channel);
      // Looking through a long log must not take much from the application.
      nextUpdate_ = Clock::now() + std::max<Clock::duration>(1s, 20 * (Clock::now() - start));
    }
    if (!ended)
      return std::nullopt;
    // Its children would go on writing to a log that nobody reads.
    ::kill(-Service::instance().dependentGroup.exchange(0), SIGKILL);
    passOutput(channel, 0);
    removeFolder(log_);
    return status;
  }

private:
  /// Old C libraries have no posix_spawn that can change the folder or report a failure.
  void spawn(const RecordRequest& request, trace::Environment environment) {
    for (char** entry = environ; *entry; ++entry)
      if (const char* equals = std::strchr(*entry, '='))
        environment.try_emplace(std::string(*entry, equals - *entry), equals + 1);
    std::vector<std::string> entries;
    for (const auto& [name, value] : environment)
      entries.push_back(name + "=" + value);
    auto pointers = [](const std::vector<std::string>& words) {
      std::vector<char*> all(words.size() + 1);
      std::ranges::transform(words, all.begin(),
                             [](auto& w) { return const_cast<char*>(w.data()); });
      return all;
    };
    auto words = pointers(request.command), variables = pointers(entries);

    Pipe failure;
    pid_ = ::fork();
    if (pid_ == 0) {
      ::setsid();
      ::prctl(PR_SET_PDEATHSIG, SIGKILL);
      ::signal(SIGINT, SIG_DFL);
      ::dup2(output_[0].writing.get(), STDOUT_FILENO);
      ::dup2(output_[1].writing.get(), STDERR_FILENO);
      environ = variables.data();
      if (::chdir(request.folder.c_str()) == 0)
        ::execvp(words[0], words.data());
      std::ignore = ::write(failure.writing.get(), &errno, sizeof errno);
      ::_exit(127);
    }
    int error = errno;
    failure.writing = Descriptor();
    if (pid_ < 0 || ::read(failure.reading.get(), &error, sizeof error) > 0) {
      ::waitpid(pid_, nullptr, 0);
      fail(Blame::input, "start the application",
           fmt::format("cannot start {} in {} on the target: {}", request.command[0],
                       std::filesystem::absolute(request.folder).string(), std::strerror(error)),
           "The application and its folder are the target's: copy it there first. One in that "
           "folder is written ./NAME.");
    }
    Service::instance().dependentGroup = pid_;
  }

  void passOutput(Channel& channel, int waitMs) {
    pollfd pipes[] = {{output_[0].reading.get(), POLLIN, 0}, {output_[1].reading.get(), POLLIN, 0}};
    ::poll(pipes, 2, waitMs);
    for (int i : {0, 1})
      if (pipes[i].revents)
        if (ssize_t size = ::read(pipes[i].fd, buffer_.data(), buffer_.size()); size > 0)
          channel.send({{"printed", i + 1}}, std::span(buffer_).first(size));
  }

  std::filesystem::path log_;
  Pipe output_[2];
  std::vector<std::byte> buffer_{1 << 20};
  pid_t pid_ = 0;
  Mirror mirror_;
  Clock::time_point nextUpdate_;
};

std::optional<Recording> recording;

const Serves<RecordRequest> servesRecord([](const RecordRequest& request) {
  recording.emplace(request);
  return true;
});

const Serves<FollowRequest> servesFollow([](const FollowRequest& request, Channel& channel) {
  return recording.value().follow(request.signal, channel);
});

} // namespace
} // namespace clscope
