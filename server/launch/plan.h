#pragma once

#include "protocol/messages/run.h"
#include "server/launch/assume.h"
#include "server/launch/outputs.h"
#include "server/targets/programs.h"

namespace clscope {

/// A launch that is ready: its program built, its gaps filled in, its values read and checked.
/// Every command that launches a kernel starts with one.
class Plan {
public:
  Plan(const Context& context, const Launch& given);

  /// Launches the kernel as the user wrote it. Only `readBack` fetches outputs.
  KernelCall call(const Repetition& repetition = {}, bool readBack = true) const;
  /// Repeats as the launch asks.
  Repetition repetition() const {
    return {true, launch.repeat.value_or(0), launch.budget.value_or(1)};
  }
  /// Reads and checks the values again, after a change to `launch`.
  void bind(std::map<std::string, Argument> known = {});
  /// Fills in the result's part, and writes the run file if the launch asks for one.
  void describe(PlanResult& result) const;

  Launch launch;
  Session session;
  std::shared_ptr<const Program> program;
  Signature kernel;
  BuiltKernel built;
  std::vector<Finding> warnings;
  Assumed assumed;
  std::vector<Argument> arguments;
  std::optional<Outputs> outputs;
};

/// For each output that is small enough for that to be quick.
void askForDigests(KernelCall& call);

/// Times the plain kernel, and saves and checks its outputs.
void runPlan(Plan& plan, RunResult& result);

} // namespace clscope
