#include "server/trace/application.h"

#include "server/process/peer.h"

#include <fmt/format.h>

#include <condition_variable>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <thread>

namespace clscope::trace {
namespace {

/// While this exists, signals that would end the server are the program's to handle.
class SignalRelay {
public:
  SignalRelay() {
    struct sigaction relay{};
    relay.sa_flags = SA_SIGINFO | SA_RESTART;
    relay.sa_sigaction = [](int signal, siginfo_t* info, void*) {
      // The terminal signals the whole group by itself.
      if (info->si_code != SI_KERNEL && target > 0)
        ::kill(target, signal);
    };
    for (int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP})
      if (::sigaction(signal, nullptr, &before_[signal]); before_[signal].sa_handler != SIG_IGN)
        ::sigaction(signal, &relay, nullptr);
  }
  SignalRelay(const SignalRelay&) = delete;
  ~SignalRelay() {
    target = 0;
    for (const auto& [signal, action] : before_)
      ::sigaction(signal, &action, nullptr);
  }

  static inline std::atomic<pid_t> target;

private:
  std::map<int, struct sigaction> before_;
};

std::vector<char*> pointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

std::vector<std::string> environmentOf(const Application& application) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry; ++entry)
    if (!application.environment.contains({*entry, std::strcspn(*entry, "=")}))
      entries.emplace_back(*entry);
  for (const auto& [name, value] : application.environment)
    entries.push_back(name + "=" + value);
  return entries;
}

pid_t spawn(const Application& application, std::optional<int> console) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  if (console) {
    ::posix_spawn_file_actions_adddup2(&actions, *console, STDOUT_FILENO);
  } else {
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, application.outputFile.c_str(),
                                       O_WRONLY | O_CREAT | O_APPEND, 0600);
    ::posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    ::posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  }
  ::posix_spawn_file_actions_addchdir_np(&actions, application.folder.c_str());

  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t ignoredHere;
  ::sigemptyset(&ignoredHere);
  ::sigaddset(&ignoredHere, SIGPIPE);
  ::posix_spawnattr_setsigdefault(&attributes, &ignoredHere);
  ::posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGDEF | (console ? 0 : POSIX_SPAWN_SETSID));

  auto words = application.command, environment = environmentOf(application);
  pid_t pid = 0;
  int error = ::posix_spawnp(&pid, words[0].c_str(), &actions, &attributes,
                             pointersTo(words).data(), pointersTo(environment).data());
  ::posix_spawn_file_actions_destroy(&actions);
  ::posix_spawnattr_destroy(&attributes);
  if (error)
    fail(Blame::input, "start the application",
         fmt::format("cannot start {} in {}: {}", words[0], application.folder,
                     std::strerror(error)),
         "Check that it exists and is executable. One in that folder is written ./NAME.");
  return pid;
}

} // namespace

Ending Ending::of(int waitStatus, std::optional<double> timeoutSeconds) {
  uint32_t code = WEXITSTATUS(waitStatus), signal = WTERMSIG(waitStatus);
  Ending ending = WIFEXITED(waitStatus) ? Ending{code, fmt::format("exit status {}", code)}
                                        : Ending{128 + signal, ::strsignal(int(signal))};
  if (timeoutSeconds)
    ending.description += fmt::format(", at the time-out of {} s", *timeoutSeconds);
  return ending;
}

Ending run(const Context& context, const Application& application) {
  std::optional<SignalRelay> relay;
  if (context.console)
    relay.emplace();
  pid_t pid = spawn(application, context.console);
  if (relay)
    SignalRelay::target = pid;
  // With no terminal to stop it, the application would outlive a server that is killed. This
  // waits for its stdin to close.
  std::optional<Child> reaper;
  if (!context.console)
    reaper.emplace(std::vector<std::string>{"/bin/sh", "-c", R"(read -r _; kill -s KILL -- "-$0")",
                                            std::to_string(pid)});

  std::mutex mutex;
  std::condition_variable_any changed;
  bool ended = false, timedOut = false;
  {
    std::jthread waiter([&] {
      // Unreaped, its ID cannot pass to another process while signals may be sent.
      siginfo_t unread{};
      while (::waitid(P_PID, pid, &unread, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
      }
      std::lock_guard lock(mutex);
      ended = true;
      changed.notify_all();
    });
    std::unique_lock lock(mutex);
    auto hasEnded = [&] { return ended; };
    if (!changed.wait_until(lock, context.stop,
                            deadlineAfter(application.timeoutSeconds.value_or(1e9)), hasEnded)) {
      timedOut = !context.stop.stop_requested();
      pid_t whom = context.console ? pid : -pid;
      ::kill(whom, SIGTERM);
      changed.wait_for(lock, std::chrono::seconds(2), hasEnded);
      ::kill(whom, SIGKILL);
    }
  }
  relay.reset();
  reaper.reset();
  int status = 0;
  ::waitpid(pid, &status, 0);
  return Ending::of(status, timedOut ? application.timeoutSeconds : std::nullopt);
}

} // namespace clscope::trace
