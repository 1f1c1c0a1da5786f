#pragma once

#include "protocol/messages/run.h"
#include "server/launch/arguments.h"

namespace clscope {

/// What a launch wants done with its arguments afterwards: shown, saved, checked.
class Outputs {
public:
  /// Checks the wishes before any work is done, and sets how much of each argument to read back.
  Outputs(const Launch& launch, const Signature& kernel, std::vector<Argument>& arguments);

  /// Takes the bytes that were read back, by argument. A wrong output adds a finding.
  std::vector<Output> deliver(const std::vector<Argument>& arguments, std::vector<Bytes> contents,
                              std::vector<Finding>& findings) const;

private:
  struct Expectation {
    Data data;
    std::optional<Tolerance> tolerance;
  };
  Expectation expectationOf(const Json& given, const Argument& argument) const;

  const Launch& launch_;
  const Signature& kernel_;
  std::map<std::string, Expectation> expectations_;
};

} // namespace clscope
