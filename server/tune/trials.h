#pragma once

#include "server/tune/catalogue.h"

#include <atomic>

namespace clscope::tuning {

/// A variant's own fault, which costs only that variant.
struct Rejected {
  VariantStatus status;
  std::string reason;
};

struct Times {
  std::vector<uint64_t> measuredNs;
  /// Variants are ranked by these, so that one does not lose for meeting a busy moment.
  std::vector<uint64_t> undisturbedNs;
};

/// Builds variants, holds their outputs against the reference's, and times them. Each method may
/// throw Rejected; an Error means that the session's target failed. Thread-safe.
class Trials {
public:
  /// Launches the reference, and adds to the result what is learnt from that.
  Trials(const Space& space, Plan& reference, const std::vector<std::string>& ignored,
         Catalogue catalogue, TuneResult& result);

  /// Refuses what cannot fit, and builds the rest. Sets the local size if the kernel dictates it.
  KernelCall build(Session& session, Variant& variant, Clock::time_point deadline) const;
  /// Launches it once. Returns a time that other work may have lengthened.
  uint64_t check(Session& session, KernelCall call, Clock::time_point deadline);
  /// Adds to `times`.
  void time(Session& session, KernelCall call, uint32_t launches, Clock::time_point deadline,
            Times& times);
  /// How many agents can hold the buffers at once. On a CPU, each has three copies of some.
  size_t agentsThatFit() const {
    return reference_.session.device().globalMemoryBytes / (3 * reference_.call().bytes() + 1);
  }
  /// Whether another request had the device during any timing.
  bool disturbed() const { return disturbed_; }

private:
  struct Expected {
    std::string name;
    Bytes bytes;
    /// The type's fields one by one, since integers must be equal where floats may be close.
    std::vector<std::pair<ValueType, Tolerance>> parts;
  };
  std::vector<Argument> bind(const Signature& kernel, const Launch& launch) const;
  Launched launch(Session& session, KernelCall& call, Clock::time_point deadline);

  const Space& space_;
  const Plan& reference_;
  Catalogue catalogue_;
  /// By argument.
  std::map<size_t, Expected> expected_;
  /// How long a launch may take before it counts as hung.
  double patienceSeconds_;
  std::atomic<bool> disturbed_ = false;
};

} // namespace clscope::tuning
