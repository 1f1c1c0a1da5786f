#include "server/process/child.h"

#include "protocol/failure.h"

#define BOOST_PROCESS_USE_STD_FS
// Boost.Process 1.81 uses these two without including them.
#include <boost/optional.hpp>
#include <boost/type_traits.hpp>

#include <boost/asio/io_context.hpp>
#include <boost/process/v2/environment.hpp>
#include <boost/process/v2/process.hpp>
#include <boost/process/v2/stdio.hpp>
#include <fmt/format.h>

#include <cstring>
#include <mutex>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <thread>

namespace clscope {
namespace {

namespace process = boost::process::v2;

struct Detached {
  /// Ctrl-C reaches only the server. With no terminal, nothing can prompt.
  process::error_code on_exec_setup(auto&&...) const {
    if (keepsTerminal) {
      ::signal(SIGINT, SIG_IGN);
      ::prctl(PR_SET_PDEATHSIG, SIGTERM);
    } else {
      ::setsid();
    }
    ::signal(SIGPIPE, SIG_DFL);
    return {};
  }
  /// Boost would call exit(), which prints the parent's buffered output again.
  static void on_exec_error(auto&&...) { ::_exit(127); }

  bool keepsTerminal;
};

[[noreturn]] void cannotStart(const std::string& program, const std::string& reason) {
  fail(Blame::environment, "start " + program, fmt::format("cannot start {}: {}", program, reason),
       "Check that it is installed and executable.");
}

/// Returns the reading end, then the writing end.
std::pair<Descriptor, Descriptor> makePipe(const std::string& program) {
  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0)
    cannotStart(program, std::strerror(errno));
  // Large buffers cross in a sixteenth of the context switches.
  ::fcntl(ends[0], F_SETPIPE_SZ, 1 << 20);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Leaves the process unreaped, so that its ID cannot be reused while kill() may be called.
siginfo_t statusOf(int pid, int flags) {
  siginfo_t status{};
  while (::waitid(P_PID, pid, &status, WEXITED | WNOWAIT | flags) != 0 && errno == EINTR) {
  }
  return status;
}

} // namespace

std::string companionPath(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

Child::Child(const std::vector<std::string>& command, Manner manner)
    : manner_(manner), stderr_(::memfd_create("stderr", MFD_CLOEXEC)) {
  const std::string& program = command.front();
  std::filesystem::path path = program;
  if (!path.has_parent_path())
    path = process::environment::find_executable(path);
  auto [childStdin, toChild] = makePipe(program);
  auto [fromChild, childStdout] = makePipe(program);
  stdin_ = std::move(toChild);
  stdout_ = std::move(fromChild);
  ::fcntl(stdin_.get(), F_SETFL, O_NONBLOCK);
  ::fcntl(stdout_.get(), F_SETFL, O_NONBLOCK);

  // The launcher calls notify_fork, which no other thread may overlap.
  static std::mutex launching;
  std::lock_guard lock(launching);
  boost::asio::io_context context;
  process::error_code error;
  process::default_process_launcher launcher;
  auto child =
      launcher(context.get_executor(), error, path, std::vector(command.begin() + 1, command.end()),
               process::process_stdio{childStdin.get(), childStdout.get(), stderr_.get()},
               Detached{manner == Manner::prompting});
  if (error) {
    if (launcher.pid > 0)
      ::waitpid(launcher.pid, nullptr, 0);
    cannotStart(program, error.message());
  }
  pid_ = child.id();
  child.detach();
}

Child::~Child() {
  finish();
  ::waitpid(pid_, nullptr, 0);
}

bool Child::running() const { return statusOf(pid_, WNOHANG).si_pid == 0; }

void Child::waitFor(double seconds) const {
  for (int waitedMs = 0; waitedMs < seconds * 1000 && running(); ++waitedMs)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

/// Keeps the descriptor's number taken, since another thread may be about to write to it.
void Child::closeStdin() const {
  Descriptor null(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  ::dup3(null.get(), stdin_.get(), O_CLOEXEC);
}

void Child::kill() const {
  // A shared SSH connection holds the pipes, and outlives its client.
  closeStdin();
  ::kill(manner_ == Manner::prompting ? pid_ : -pid_,
         manner_ == Manner::detached ? SIGKILL : SIGTERM);
}

std::string Child::finish() const {
  if (manner_ == Manner::launcher) {
    closeStdin();
    waitFor(1);
  }
  kill();
  if (manner_ != Manner::detached) {
    waitFor(5);
    ::kill(manner_ == Manner::prompting ? pid_ : -pid_, SIGKILL);
  }
  siginfo_t status = statusOf(pid_, 0);
  if (status.si_code == CLD_EXITED)
    return fmt::format("exit status {}", status.si_status);
  return ::strsignal(status.si_status);
}

std::string Child::recentStderr() const {
  struct stat info{};
  ::fstat(stderr_.get(), &info);
  std::string text(std::min<off_t>(info.st_size, 4096), '\0');
  ssize_t size = ::pread(stderr_.get(), text.data(), text.size(), info.st_size - text.size());
  text.resize(std::max<ssize_t>(size, 0));
  return text;
}

} // namespace clscope
