#pragma once

#include <map>
#include <string>
#include <vector>

namespace clscope {

/// A parser, and what must hold for any input. libFuzzer drives these, and so does a unit test.
struct FuzzTarget {
  /// Valid inputs, to start from.
  std::vector<std::string> seeds;
  void (*parse)(const std::string& input);

  /// Whether the input is accepted. Anything but a clear refusal escapes as an exception.
  bool accepts(const std::string& input) const;
};

const std::map<std::string, FuzzTarget>& fuzzTargets();

} // namespace clscope
