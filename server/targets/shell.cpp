#include "server/targets/shell.h"

#include "protocol/service.h"
#include "server/targets/diagnosis.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <poll.h>

namespace clscope {
namespace {

std::unique_ptr<Child> launch(const Target& target, bool mayPrompt) {
  std::vector<std::string> command = target.shellCommand(mayPrompt);
  bool isExec = target.kind == Target::Kind::exec;
  try {
    return std::make_unique<Child>(command, mayPrompt ? Child::Manner::prompting
                                            : isExec  ? Child::Manner::launcher
                                                      : Child::Manner::detached);
  } catch (Error& error) {
    error.failure.step = reachStep;
    error.failure.fix =
        isExec ? "Install it, or give its full path. No shell reads what follows exec:."
               : fmt::format("Install it (on Debian: apt install {}), and put it in the PATH.",
                             target.kind == Target::Kind::ssh ? "openssh-client" : "adb");
    throw;
  }
}

} // namespace

std::string shellWord(std::string_view text) {
  return "'" + boost::replace_all_copy(std::string(text), "'", "'\\''") + "'";
}

Shell::Shell(const Context& context, const Target& target, bool prompts)
    : context_(context), target_(target) {
  // A progress line would paint over the prompt.
  context.progress(prompts ? "" : "connecting to " + target.name);
  bool slow = prompts || target.kind == Target::Kind::exec;
  patienceSeconds_ = target.connectSeconds.value_or(slow ? 600 : 30);
  deadline_ = deadlineAfter(patienceSeconds_);
  child_ = launch(target, prompts);
  // In two pieces, so that a terminal's echo of this line is not taken for a reply.
  send(fmt::format("say() {{ printf '%s%s%s\\n' '{}' '{}' \"$*\"; }}\n", replyMark.substr(0, 1),
                   replyMark.substr(1)));
}

void Shell::send(std::string_view bytes) {
  while (!bytes.empty()) {
    ssize_t size = ::write(child_->stdinPipe(), bytes.data(), bytes.size());
    if (size >= 0)
      bytes.remove_prefix(size);
    else if (errno == EAGAIN || errno == EINTR)
      await(child_->stdinPipe(), POLLOUT);
    else
      return; // next() finds out why.
    if (!step.empty())
      deadline_ = deadlineAfter(patienceSeconds_);
  }
}

Shell::Reply Shell::next() {
  constexpr size_t mostKept = 1 << 16;
  for (;;) {
    size_t start = unread_.find(replyMark), end = unread_.find('\n', start);
    if (end != unread_.npos) {
      start += replyMark.size();
      std::string line = lastLine(unread_.substr(start, end - start));
      unread_.erase(0, end + 1);
      // A slow link may hold megabytes that were sent long ago.
      deadline_ = deadlineAfter(patienceSeconds_ = 300);
      size_t space = std::min(line.find(' '), line.size());
      return {line.substr(0, space), line.substr(std::min(space + 1, line.size()))};
    }
    if (unread_.size() > 2 * mostKept)
      unread_.erase(0, mostKept);
    await(child_->stdoutPipe(), POLLIN);
    char chunk[4096];
    ssize_t size = ::read(child_->stdoutPipe(), chunk, sizeof chunk);
    if (size == 0)
      failEnded();
    unread_.append(chunk, std::max<ssize_t>(size, 0));
  }
}

std::string Shell::printed() const {
  return unread_.substr(unread_.size() - std::min<size_t>(unread_.size(), 2048)) +
         child_->recentStderr();
}

void Shell::await(int descriptor, short events) {
  pollfd wanted{descriptor, events, 0};
  for (std::string shown;;) {
    if (context_.stop.stop_requested())
      throw Cancelled();
    if (Clock::now() > deadline_)
      failSilent();
    if (::poll(&wanted, 1, 50) > 0)
      return;
    // A scheduler says here that the job is queued.
    if (target_.kind == Target::Kind::exec && step.empty())
      if (std::string said = lastLine(child_->recentStderr()); said != shown)
        context_.progress(shown = said);
  }
}

void Shell::failEnded() {
  child_->waitFor(5);
  std::string ending = child_->finish();
  if (step.empty())
    throw Error(diagnoseLogin(target_, printed(), ending));
  throw Error(
      {Blame::environment, step,
       fmt::format("the link to {} closed ({}): {}", target_.name, ending, lastLine(printed())),
       "Check that the target is still up, and try again.", printed()});
}

void Shell::failSilent() {
  std::string said = lastLine(printed());
  Failure failure{Blame::environment, step.empty() ? reachStep : step,
                  fmt::format("{} gave no answer within {:g} s{}", target_.name, patienceSeconds_,
                              said.empty() ? "" : ": " + said),
                  target_.kind == Target::Kind::exec
                      ? "The job may still be queued, or the launcher may be waiting at a prompt."
                      : "Check that it is on and has this address, and that its login asks no "
                        "questions."};
  failure.fix += " If it is only slow, raise \"connectSeconds\" for it in " + targetsFile() + ".";
  if (!said.empty())
    failure.log = printed();
  throw Error(failure);
}

} // namespace clscope
