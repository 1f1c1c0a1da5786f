#pragma once

#include "protocol/codec.h"
#include "server/cli/terminal.h"

#include <functional>

namespace clscope {

/// A command-line flag, and the field of the request's parameters that it sets.
struct Flag {
  enum Kind {
    text,
    number,
    toggle,
    /// "512,512" gives a list of numbers.
    sizes,
    /// Each use adds a string to a list.
    list,
    /// Each NAME=VALUE adds a string to an object.
    pairs,
    /// As `pairs`, but NAME alone means NAME=1.
    macros,
  };
  /// Such as "-I,--include". A name without dashes is a required positional argument.
  std::string names;
  /// A JSON pointer, such as "/tolerance/ulp".
  std::string field;
  Kind kind;
  std::string valueName;
  std::string help;

  bool isPositional() const { return !names.starts_with('-'); }
  std::string firstName() const { return names.substr(0, names.find(',')); }
  /// None for a positional argument.
  std::vector<std::string> dashedNames() const;
};
using Flags = std::vector<Flag>;

/// What the help, the man page and the completions say of a command.
struct Usage {
  std::string name;
  std::string summary;
  std::string example;
  Flags flags;
};

Flags operator+(Flags first, const Flags& second);
/// The flags for CompileOptions, for Placement, and for the facts of a Launch.
Flags compileFlags();
Flags placementFlags();
Flags launchFactFlags();
/// FILE, and the flags for every field of a Launch.
Flags launchFlags();

/// Sets the flag's field in `params` from the values that it was given.
void applyFlag(const Flag& flag, const std::vector<std::string>& values, Json& params);

/// `clscope NAME` sends the request `opencl/NAME`, and prints the result's findings after `print`.
struct Subcommand {
  std::string name;
  std::string summary;
  std::string example;
  Flags flags;
  std::function<void(const Json& result, Terminal&)> print;
  /// If empty, the status is 1 where a finding is an error, and otherwise 0.
  std::function<int(const Json& result)> exitStatus;
};

std::map<std::string, Subcommand>& subcommands();

/// A constant of this type adds a subcommand.
struct AddSubcommand {
  explicit AddSubcommand(const Subcommand& subcommand) {
    subcommands()[subcommand.name] = subcommand;
  }
};

template <class Result> auto typed(void (*print)(const Result&, Terminal&)) {
  return
      [print](const Json& result, Terminal& terminal) { print(decode<Result>(result), terminal); };
}

} // namespace clscope
