#pragma once

#include "protocol/messages/targets.h"

namespace clscope {

/// The user's own file of named targets. No workspace has a say in where it is.
std::string targetsFile();
std::map<std::string, TargetSettings> namedTargets();

struct Target : TargetSettings {
  enum class Kind { local, ssh, adb, exec };

  /// As the user gave it.
  std::string name;
  Kind kind = Kind::local;
  /// The launcher's arguments that say where to go. For exec:, its whole command.
  std::vector<std::string> destination;

  /// The command that gives a POSIX shell there, reading from its stdin.
  std::vector<std::string> shellCommand(bool mayPrompt) const;
};

/// Takes an address, or a name from the user's settings.
Target resolveTarget(const std::string& name);

} // namespace clscope
