#pragma once

#include "protocol/messages/run.h"
#include "server/launch/assume.h"
#include "server/launch/outputs.h"
#include "server/targets/programs.h"

namespace clscope {

/// One of several kernels that are launched together.
struct Step : DeviceStep {
  /// With "#2" and so on for later launches of the same kernel.
  std::string name;
  Signature definition;
};

/// A launch that is ready: its program built, its gaps filled in, its values read and checked.
/// Every command that launches a kernel starts with one.
class Plan {
public:
  /// Whether the command can take a pipeline: several kernels, or an FPGA design.
  enum class Pipelines { refused, allowed };
  Plan(const Context& context, const Launch& given, Pipelines pipelines = Pipelines::refused);
  /// One step of a pipeline alone, on the buffers that the steps before it leave.
  Plan(const Plan& pipeline, size_t step);
  Plan(const Plan&) = delete;

  /// Launches the kernel as the user wrote it. Only `readBack` fetches outputs.
  KernelCall call(const Repetition& repetition = {}, bool readBack = true) const;
  /// Repeats as the launch asks.
  Repetition repetition() const {
    // A design keeps its state, so a second launch need not do as the first, or even end.
    return {!isDesign, launch.repeat.value_or(isDesign ? 1 : 0), launch.budget.value_or(1)};
  }
  /// Reads and checks the values again, after a change to `launch`.
  void bind(std::map<std::string, Argument> known = {});
  /// Fills in the result's part, and writes the run file if the launch asks for one.
  void describe(PlanResult& result) const;

  bool isPipeline() const { return isDesign || !steps.empty(); }
  const Signature& kernelNamed(const std::optional<std::string>& wanted) const;
  BuiltKernel builtKernel(const std::string& name) const;
  /// If the binary was built from clscope's rewriting of a design, the kernel that shows it.
  std::optional<std::string> collectorInBinary() const;

  Launch launch;
  std::shared_ptr<Session> sharedSession;
  Session& session;
  std::shared_ptr<const Program> program;
  /// The program's text, or the launch's binary.
  std::shared_ptr<const ProgramText> executable;
  BuiltProgram builtProgram;
  /// Whether its kernels use channels or never end, or only a board's binary can run them.
  bool isDesign = false;
  std::vector<Step> steps;
  /// For a pipeline, a kernel that stands for them all, and takes all their arguments.
  Signature kernel;
  BuiltKernel built;
  std::vector<Finding> warnings;
  Assumed assumed;
  std::vector<Argument> arguments;
  std::optional<Outputs> outputs;

private:
  void loadBinary();
};

/// For each output that is small enough for that to be quick.
void askForDigests(KernelCall& call);

/// These fill in the result's times, and its outputs, which they also save and check.
void describeTimes(const Plan& plan, const Launched& launched, RunResult& result);
void deliverOutputs(const Plan& plan, Launched launched, RunResult& result);

/// Times the plain kernel, and saves and checks its outputs.
void runPlan(Plan& plan, RunResult& result);

} // namespace clscope
