#pragma once

#include "protocol/messages/instrument.h"
#include "server/launch/plan.h"

namespace clscope {

constexpr auto unoptimised = "-cl-opt-disable";

/// Without the user's options for warnings, which clscope's own code might set off.
std::shared_ptr<const ProgramText> rewrittenProgram(std::string text, CompileOptions options);

/// The driver cannot build the rewritten kernel, or the rewriter cannot handle the original.
struct NotInstrumented : Error {
  using Error::Error;
};

/// A rewritten kernel that the driver has built.
struct Observer : Instrumented {
  InstrumentRequest request;
  std::shared_ptr<const ProgramText> program;
};

/// The value of a hidden parameter: a size, or a buffer of that many zero bytes.
struct Hidden {
  enum Kind { size, scratch, records } kind;
  uint64_t value;
};

struct Observed : Launched {
  /// The hidden buffers of the kind `records`, after the launch.
  std::map<std::string, Bytes> records;
  /// Device time for clearing the hidden buffers.
  uint64_t setUpNs = 0;
};

/// The plan's work-group size. Probes must know it, so one is chosen where the driver would choose.
std::vector<uint64_t> knownLocalSize(const Plan& plan);
/// Makes that size part of the launch.
void fixLocalSize(Plan& plan);

/// Describes the plan's launch to the rewriter.
InstrumentRequest instrumentRequest(const Plan& plan, std::vector<Probe> probes);
/// Throws NotInstrumented.
std::shared_ptr<const Observer> buildObserver(Plan& plan, const InstrumentRequest& request);

/// What to bring back of the kernel's own arguments.
enum class Fetch { nothing, outputs, digests };

Observed launchObserver(Plan& plan, const Observer& observer,
                        const std::map<std::string, Hidden>& hidden, Fetch fetch,
                        const Repetition& repetition = {});

} // namespace clscope
