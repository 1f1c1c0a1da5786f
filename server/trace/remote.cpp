#include "server/trace/remote.h"

#include "protocol/messages/recording.h"
#include "server/process/interrupts.h"
#include "server/targets/agents.h"
#include "server/trace/folder.h"

#include <fmt/format.h>

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <regex>

namespace clscope::trace {
namespace {

constexpr auto step = "trace the application";

[[noreturn]] void cannotWrite(const std::string& path) {
  fail(Blame::environment, step, fmt::format("cannot write {}: {}", path, std::strerror(errno)),
       "Free some space here, or give --log a folder on another disk.");
}

void print(const Context& context, const std::string& log, int stream, std::string_view text) {
  Descriptor file(context.console ? ::dup(stream == STDERR_FILENO ? stream : *context.console)
                                  : ::open(outputFileOf(log).c_str(),
                                           O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  for (ssize_t size = 0; size >= 0 && (text.remove_prefix(size), !text.empty());)
    size = ::write(file.get(), text.data(), text.size());
}

void store(const std::string& log, const Json& event, std::string_view data) {
  // The target chooses the name, so it must be one of a log's own.
  static const std::regex own(R"([-\d]{1,60}\.(calls|cl|in|out)|shared|loaded|profile\.mon)");
  std::string name = event.at("file"), path = log + "/" + name;
  if (!std::regex_match(name, own))
    return;
  Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  if (::ftruncate(file.get(), event.at("size")) != 0 ||
      ::pwrite(file.get(), data.data(), data.size(), event.at("offset")) != ssize_t(data.size()))
    cannotWrite(path);
}

} // namespace

Ending recordRemotely(const Context& context, const TraceRequest& request, const std::string& log) {
  auto agent = context.get<Agents>().connect(context, request.target);
  if (context.console)
    context.progress("");
  agent->call(RecordRequest{request.command, request.folder.value_or("."), request.environment,
                            agent->tracer, agent->scratch, request.hook, request.capture},
              {"start the application", context.stop});

  Call follow{step, {}, 3600};
  follow.onEvent = [&](const Json& event, Channel& channel) {
    std::string data(std::min<size_t>(channel.dataLeft(), 1 << 20), '\0');
    channel.receiveData(std::as_writable_bytes(std::span(data)));
    if (event.contains("printed"))
      print(context, log, event["printed"], data);
    else
      store(log, event, data);
  };
  std::optional<Interrupts> interrupts;
  if (context.console)
    interrupts.emplace();
  auto deadline = deadlineAfter(request.timeout.value_or(1e9));
  std::optional<int32_t> status;
  bool stopping = false;
  while (!status) {
    int signal = Interrupts::pending.exchange(0);
    if (Clock::now() > deadline || (context.stop.stop_requested() && !stopping)) {
      signal = std::exchange(stopping, true) ? SIGKILL : SIGTERM;
      deadline = deadlineAfter(2);
    }
    status = agent->call(FollowRequest{signal}, follow);
  }
  bool timedOut = stopping && !context.stop.stop_requested();
  return Ending::of(*status, timedOut ? request.timeout : std::nullopt);
}

} // namespace clscope::trace
