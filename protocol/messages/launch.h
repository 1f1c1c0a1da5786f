#pragma once

#include "protocol/json.h"
#include "protocol/messages/source.h"

namespace clscope {

/// Where work runs, and for how long.
struct Placement {
  std::optional<std::string> device;
  std::optional<std::string> target;
  std::optional<double> timeout;

  static constexpr FieldHelp help[] = {
      {"device", "An index, cpu, gpu or accelerator, or part of a device's or platform's name."},
      {"target", "The machine to use. In a run file: local, or a name from the user's settings."},
      {"timeout", "Seconds after which the work is stopped."}};
};
CLSCOPE_FIELDS(Placement, device, target, timeout)

/// A value passes if it is within any one of these.
struct Tolerance {
  std::optional<double> absolute;
  std::optional<double> relative;
  std::optional<double> ulp;
};
CLSCOPE_FIELDS(Tolerance, absolute, relative, ulp)

/// One of several kernels that are launched together.
struct LaunchStep {
  std::string kernel;
  std::optional<std::string> queue;
  std::vector<uint64_t> global;
  std::vector<uint64_t> local;
  std::vector<uint64_t> offset;
  std::map<std::string, Json> args;

  static constexpr FieldHelp help[] = {
      {"kernel", "The kernel's name."},
      {"queue", "Kernels on different queues run at once. One with no queue runs alone."},
      {"global", "Work-items in each dimension, in place of the launch's."},
      {"local", "The size of a work-group in each dimension."},
      {"offset", "The first global ID in each dimension."},
      {"args", "A value of its own, or \"$NAME\" for one of the launch's. The rest go by name."}};
};
CLSCOPE_FIELDS(LaunchStep, kernel, queue, global, local, offset, args)

/// The contents of a run file, and the parameters of every command that launches a kernel.
struct Launch : CompileOptions, Placement {
  std::string source;
  std::optional<std::string> kernel;
  std::vector<uint64_t> global;
  std::vector<uint64_t> local;
  std::vector<uint64_t> offset;
  std::map<std::string, Json> args;
  std::map<std::string, std::string> save;
  std::map<std::string, Json> expect;
  std::optional<Tolerance> tolerance;
  std::optional<uint32_t> repeat;
  std::optional<double> budget;
  std::optional<uint64_t> seed;
  std::optional<bool> pictures;
  std::optional<std::string> saveLaunch;
  std::optional<std::string> binary;
  std::vector<LaunchStep> kernels;

  static constexpr FieldHelp help[] = {
      {"source", "The kernel's source file, or a run file that the other fields override."},
      {"kernel", "The kernel's name. Not needed if the file has only one."},
      {"global", "Work-items in each dimension."},
      {"local", "The size of a work-group in each dimension."},
      {"offset", "The first global ID in each dimension."},
      {"args", "Arguments by name: a number, a list, \"COUNT[:FILL]\" or \"@FILE\"."},
      {"save", "Files (.npy, .png or raw) to write arguments to after the launch, by name."},
      {"expect", "What arguments must hold after the launch, by name: a file, a list or a fill."},
      {"tolerance", "How far floating-point outputs may be from what is expected."},
      {"repeat", "Time exactly this many launches, in place of repeating until stable."},
      {"budget", "Seconds to spend on repeating the launch. The default is 1."},
      {"seed", "Seeds the random fills."},
      {"pictures", "Put a picture of each two-dimensional output in the result."},
      {"saveLaunch", "Write the launch, with all that was assumed, to this NAME.clrun.json."},
      {"binary", "A binary that was built from the source, such as an .aocx, to load instead."},
      {"kernels", "Several kernels to launch in this order. They share the buffers in `args`."}};
};
BOOST_DESCRIBE_STRUCT(Launch, (CompileOptions, Placement),
                      (source, kernel, global, local, offset, args, save, expect, tolerance, repeat,
                       budget, seed, pictures, saveLaunch, binary, kernels))

} // namespace clscope
