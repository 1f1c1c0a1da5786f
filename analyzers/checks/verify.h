#pragma once

#include "analyzers/symbolic/behaviour.h"

namespace clscope::analysis {

struct Verification {
  std::vector<PropertyVerdict> verdicts;
  std::vector<Finding> findings;
  /// With the arguments that were not given left symbolic.
  Behaviour behaviour;
  /// With sensible values for those, if any of them is a pitch.
  std::optional<Behaviour> withValues;
};

/// Proves or refutes each property. Where the launch is not fully known, a fault is reported only
/// if it shows in every launch that the author could plausibly have meant. Needs a TermArena.
Verification verify(const Kernel& kernel);

} // namespace clscope::analysis
