#pragma once

#include "protocol/messages/devices.h"
#include "protocol/messages/kernel.h"

namespace clscope {

/// A kernel's limits and memory use, as its driver reports them.
struct BuiltKernel {
  std::string name;
  uint64_t maxWorkGroupSize = 0;
  uint64_t preferredMultiple = 0;
  uint64_t localMemoryBytes = 0;
  uint64_t privateMemoryBytes = 0;
};
CLSCOPE_FIELDS(BuiltKernel, name, maxWorkGroupSize, preferredMultiple, localMemoryBytes,
               privateMemoryBytes)

struct BuiltProgram {
  std::string file;
  bool succeeded = false;
  std::string log;
  uint64_t buildNs = 0;
  /// Whether a warm agent still had it.
  bool reused = false;
  std::vector<BuiltKernel> kernels;
};
CLSCOPE_FIELDS(BuiltProgram, file, succeeded, log, buildNs, reused, kernels)

struct BuildResult : CommandResult {
  Device device;
  std::vector<BuiltProgram> programs;
  /// Of the kernels in all of them.
  std::vector<Signature> signatures;
};
CLSCOPE_FIELDS_WITH_BASE(BuildResult, CommandResult, device, programs, signatures)

struct BuildRequest : CompileOptions, Placement {
  static constexpr auto method = "opencl/build";
  using Result = BuildResult;
  std::optional<std::string> source;
  std::vector<std::string> sources;
  std::optional<std::string> binary;

  static constexpr FieldHelp help[] = {
      {"source", "A source file or a run file."},
      {"sources", "More of them. Each is a program of its own."},
      {"binary", "Save the device's binary of the one program here."}};
};
BOOST_DESCRIBE_STRUCT(BuildRequest, (CompileOptions, Placement), (source, sources, binary))

} // namespace clscope
