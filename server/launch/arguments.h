#pragma once

#include "server/launch/data.h"
#include "server/targets/session.h"

namespace clscope {

/// A parameter with its value.
struct Argument : BoundArgument {
  /// Of a value, of a buffer's element, or of an image's pixel.
  ValueType type;
  /// See Data.
  std::vector<uint64_t> shape;

  uint64_t count() const { return size / type.size; }
  bool isMemory() const {
    return kind == ParameterKind::global || kind == ParameterKind::constant || image;
  }
};

/// Runs `work`, and turns a BadValue into a failure that names the argument.
auto forArgument(const char* what, const Parameter& parameter, const auto& work) {
  try {
    return work();
  } catch (const BadValue& bad) {
    fail(Blame::input, "read the " + std::string(what) + " " + parameter.name,
         std::string(what) + " " + parameter.name + " (" + parameter.declaration +
             "): " + bad.problem,
         bad.fix);
  }
}

/// The index of the parameter with this name. Fails, listing the real ones, if there is none.
size_t parameterNamed(const Signature& kernel, const std::string& name);

/// Reads the launch's value for one parameter. An alias is resolved only by bindArguments.
Argument bindArgument(const Parameter& parameter, const Launch& launch);

/// Reads a value for every parameter. `known` holds those that have been read already.
std::vector<Argument> bindArguments(const Signature& kernel, const Launch& launch,
                                    std::map<std::string, Argument> known = {});

} // namespace clscope
