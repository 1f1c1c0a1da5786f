#pragma once

// What a worker finds in a C or C++ file that calls OpenCL.

#include "protocol/messages/source.h"

namespace clscope {

/// A call of clSetKernelArg or setArg, at its index.
struct HostArgument : Location {
  uint64_t index = 0;
  std::optional<uint64_t> bytes;
  Location bytesAt;
  /// Whether the value is plainly not null.
  bool hasValue = false;
};
CLSCOPE_FIELDS_WITH_BASE(HostArgument, Location, index, bytes, bytesAt, hasValue)

/// A kernel that the host creates, at its name.
struct HostKernel : Location {
  std::string name;
  /// Whether the name is spelt out at that place.
  bool isSpelt = false;
  std::vector<HostArgument> arguments;
};
CLSCOPE_FIELDS_WITH_BASE(HostKernel, Location, name, isSpelt, arguments)

struct HostCode {
  /// Those that need no kernel's source.
  std::vector<Finding> findings;
  std::vector<HostKernel> kernels;
  /// Its string literals, which may name files, give options or hold kernels.
  std::vector<std::string> strings;
  /// How many places create a program.
  uint32_t programs = 0;
};
CLSCOPE_FIELDS(HostCode, findings, kernels, strings, programs)

struct ReadHostRequest : SourceInput {
  static constexpr auto method = "readHost";
  using Result = HostCode;
};
CLSCOPE_FIELDS_WITH_BASE(ReadHostRequest, SourceInput)

struct CheckHostKernelsRequest {
  static constexpr auto method = "checkHostKernels";
  using Result = std::vector<Finding>;
  HostCode code;
  /// The files that it names, or failing those, the ones near it.
  std::vector<SourceInput> sources;
  /// Whether it names them, and each that it names was found.
  bool areItsOwn = false;
};
CLSCOPE_FIELDS(CheckHostKernelsRequest, code, sources, areItsOwn)

} // namespace clscope
