#pragma once

#include "server/commands/context.h"
#include "server/process/peer.h"
#include "server/targets/target.h"

namespace clscope {

/// Makes any text one word of a POSIX shell.
std::string shellWord(std::string_view text);

/// A conversation with `sh` on a target. Scripts answer with `say KEY VALUE`; whatever else is
/// printed, such as a login banner, is kept only as evidence.
class Shell {
public:
  struct Reply {
    std::string key, value;
  };

  /// Starts the launcher. The first reply may take as long as logging in does.
  Shell(const Context& context, const Target& target, bool prompts);

  /// A shell reads ahead, so send only what it, or its command, is known to be waiting for.
  void send(std::string_view bytes);
  /// Fails, as `step`, if the launcher ends or falls silent.
  Reply next();
  /// What the launcher and the target have printed.
  std::string printed() const;
  /// Hands over the launcher, for what the shell has started.
  std::unique_ptr<Child> release() { return std::move(child_); }

  /// Empty until the shell first answers.
  std::string step;

private:
  void await(int descriptor, short events);
  [[noreturn]] void failEnded();
  [[noreturn]] void failSilent();

  const Context& context_;
  const Target& target_;
  std::unique_ptr<Child> child_;
  double patienceSeconds_;
  Clock::time_point deadline_;
  std::string unread_;
};

} // namespace clscope
