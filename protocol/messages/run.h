#pragma once

#include "protocol/messages/devices.h"
#include "protocol/messages/kernel.h"

namespace clscope {

/// From the device's own events. Warm-up launches are left out.
struct Timing {
  Origin origin = Origin::measured;
  uint64_t medianNs = 0;
  uint64_t minNs = 0;
  uint64_t lowerQuartileNs = 0;
  uint64_t upperQuartileNs = 0;
  uint64_t maxNs = 0;
  /// Whether the median is known to within 1%, with 95% confidence.
  bool stable = false;
  std::vector<uint64_t> samplesNs;
  /// Medians of the waits before execution: queued until submitted, and from then until started.
  uint64_t queuedNs = 0;
  uint64_t submittedNs = 0;
  /// Between the host and the device, once each way.
  uint64_t uploadNs = 0;
  uint64_t uploadBytes = 0;
  uint64_t downloadNs = 0;
  uint64_t downloadBytes = 0;
  /// Modelled: the part of the median that a CPU driver's threads spent waiting for their cores.
  uint64_t contendedNs = 0;
};
CLSCOPE_FIELDS(Timing, origin, medianNs, minNs, lowerQuartileNs, upperQuartileNs, maxNs, stable,
               samplesNs, queuedNs, submittedNs, uploadNs, uploadBytes, downloadNs, downloadBytes,
               contendedNs)

/// Values are text, since JSON has no NaN and loses 64-bit integers.
struct Mismatch {
  uint64_t index = 0;
  /// The scalar within the element, such as ".s2" or ".mass". Empty if the element is a scalar.
  std::string component;
  std::string actual;
  std::string expected;
};
CLSCOPE_FIELDS(Mismatch, index, component, actual, expected)

struct Comparison {
  uint64_t compared = 0;
  uint64_t mismatched = 0;
  double maxAbsoluteError = 0;
  Tolerance tolerance;
  std::vector<Mismatch> firstMismatches;
};
CLSCOPE_FIELDS(Comparison, compared, mismatched, maxAbsoluteError, tolerance, firstMismatches)

/// An argument after one launch.
struct Output {
  std::string name;
  std::string type;
  uint64_t count = 0;
  /// The first few elements.
  std::vector<std::string> preview;
  /// A PNG as a data: URI, if `pictures` was asked for. Mismatches are red.
  std::optional<std::string> picture;
  std::optional<std::string> savedTo;
  std::optional<Comparison> comparison;
  /// Differs if any byte does. Unset above 64 MiB.
  std::optional<std::string> digest;
};
CLSCOPE_FIELDS(Output, name, type, count, preview, picture, savedTo, comparison, digest)

struct PlanResult : CommandResult {
  Device device;
  /// Where the kernel is defined, and its parameters.
  Signature definition;
  /// The launch in full.
  Launch launch;
  /// The parts of it that the user did not give, as flags.
  std::vector<std::string> assumed;
};
CLSCOPE_FIELDS_WITH_BASE(PlanResult, CommandResult, device, definition, launch, assumed)

/// Fills in a launch without running it.
struct PlanRequest : Launch {
  static constexpr auto method = "opencl/plan";
  using Result = PlanResult;
};
CLSCOPE_FIELDS_WITH_BASE(PlanRequest, Launch)

/// One of a launch's `kernels`. Both times are medians.
struct StepTime {
  /// With "#2" and so on for later launches of the same kernel.
  std::string name;
  /// Since the first kernel's start.
  uint64_t startNs = 0;
  uint64_t medianNs = 0;
};
CLSCOPE_FIELDS(StepTime, name, startNs, medianNs)

struct RunResult : PlanResult {
  /// Of several kernels: from the first start to the last end.
  Timing time;
  std::vector<Output> outputs;
  /// What one launch printed.
  std::string printed;
  /// What to bear in mind when reading the figures.
  std::vector<std::string> caveats;
  /// By the launch's `kernels`.
  std::vector<StepTime> steps;
};
CLSCOPE_FIELDS_WITH_BASE(RunResult, PlanResult, time, outputs, printed, caveats, steps)

struct RunRequest : Launch {
  static constexpr auto method = "opencl/run";
  using Result = RunResult;
};
CLSCOPE_FIELDS_WITH_BASE(RunRequest, Launch)

} // namespace clscope
