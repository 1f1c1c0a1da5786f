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
  // A driver's linker or compiler may still be running, in the group that this process leads.
  if (::getpgrp() == ::getpid())
    ::kill(0, SIGKILL);
  ::_exit(0);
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
  std::thread([input] {
    pollfd hangUp{input, POLLRDHUP, 0};
    while (::poll(&hangUp, 1, -1) <= 0) {
    }
    leave();
  }).detach();

  Channel channel(input, output, Channel::Encoding::messagePack);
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
