#include "server/agent/printed.h"

#include <cstdio>
#include <fcntl.h>
#include <mutex>
#include <poll.h>
#include <thread>
#include <unistd.h>
#include <utility>

namespace clscope {
namespace {

/// A pipe, emptied as it fills: in a file, an endless kernel's printing would fill the disk.
class Capture {
public:
  Capture() {
    int ends[2];
    if (::pipe(ends) != 0)
      return;
    pipe_ = ends[0];
    ::fcntl(pipe_, F_SETFL, O_NONBLOCK);
    ::dup2(ends[1], STDOUT_FILENO);
    std::thread([this] {
      for (pollfd readable{pipe_, POLLIN, 0};; ::poll(&readable, 1, -1)) {
        std::lock_guard lock(mutex_);
        drain();
      }
    }).detach();
  }

  std::string take() {
    std::fflush(stdout);
    std::lock_guard lock(mutex_);
    drain();
    if (text_.size() > limit)
      text_.replace(limit, text_.npos, "\n[the rest is left out: the limit is 1 MiB]\n");
    return std::exchange(text_, {});
  }

private:
  static constexpr size_t limit = 1 << 20;

  void drain() {
    char chunk[1 << 14];
    for (ssize_t size = 0; (size = ::read(pipe_, chunk, sizeof chunk)) > 0;)
      if (text_.size() <= limit)
        text_.append(chunk, size);
  }

  int pipe_ = -1;
  std::mutex mutex_;
  std::string text_;
};

} // namespace

std::string takePrinted() {
  static Capture capture;
  return capture.take();
}

} // namespace clscope
