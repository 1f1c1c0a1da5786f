#include "protocol/service.h"

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <thread>
#include <unistd.h>

namespace clscope {
namespace {

/// Never runs destructors: drivers hang and crash in theirs.
[[noreturn]] void leave() {
  if (int group = Service::instance().dependentGroup)
    ::kill(-group, SIGKILL);
  // A driver's linker or compiler may still be running, in the group that this process leads.
  if (::getpgrp() == ::getpid())
    ::kill(0, SIGKILL);
  ::_exit(0);
}

void leaveOnHangUp(int input) {
  pollfd hangUp{input, POLLRDHUP, 0};
  while (::poll(&hangUp, 1, -1) <= 0) {
  }
  leave();
}

/// Passes a link's bytes on to the service, and so hears beats even while a handler is stuck.
/// Nothing else would end a kernel on a board whose cable is pulled.
void relay(int link, int service, Channel& channel) {
  auto interval = *channel.silenceLimit / 10;
  std::vector<char> buffer(1 << 18);
  for (auto heard = Clock::now(), beaten = heard; Clock::now() - heard < *channel.silenceLimit;) {
    pollfd readable{link, POLLIN, 0};
    if (::poll(&readable, 1, int(interval.count() / 4)) > 0) {
      ssize_t size = ::read(link, buffer.data(), buffer.size());
      if (size <= 0)
        break;
      for (ssize_t done = 0; done < size;)
        done += std::max<ssize_t>(::write(service, buffer.data() + done, size - done), 0);
      heard = Clock::now();
    }
    if (Clock::now() - beaten >= interval) {
      channel.beat();
      beaten = Clock::now();
    }
  }
  std::ignore = ::write(STDERR_FILENO, lostLinkNote.data(), lostLinkNote.size());
  leave();
}

} // namespace

Service& Service::instance() {
  static Service service;
  return service;
}

void Service::run() {
  int input = ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
  int output = ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);

  const char* silence = std::getenv(silenceVariable);
  int relayed[2] = {input, -1};
  if (silence && ::pipe2(relayed, O_CLOEXEC) != 0)
    leave();
  Channel channel(relayed[0], output, Channel::Encoding::messagePack);
  if (silence) {
    channel.silenceLimit = std::chrono::milliseconds(std::atoi(silence));
    ::unsetenv(silenceVariable);
    ::setpgid(0, 0);
    ::fcntl(relayed[0], F_SETPIPE_SZ, 1 << 20);
    // These would end this process alone, and leave what it has started.
    for (int signal : {SIGHUP, SIGPIPE, SIGTERM})
      std::signal(signal, [](int) { leave(); });
    std::string started = std::string(replyMark) + "started\n";
    std::ignore = ::write(output, started.data(), started.size());
    std::thread(relay, input, relayed[1], std::ref(channel)).detach();
  } else {
    std::thread(leaveOnHangUp, input).detach();
  }

  try {
    for (;;) {
      Json reply;
      try {
        Json request = channel.receive();
        reply["result"] = handlers_.at(request.at("method"))(request["params"], channel);
      } catch (const Disconnected&) {
        throw;
      } catch (const std::exception& exception) {
        reply = {{"error", encode(failureOf(exception))}};
      }
      channel.send(reply);
    }
  } catch (const Disconnected&) {
    leave();
  }
}

} // namespace clscope
