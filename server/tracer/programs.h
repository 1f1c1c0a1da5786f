#pragma once

// Follows programs from their source through their builds to their kernels.

#include "server/tracer/opencl.h"
#include "server/tracer/writer.h"

#include <span>

namespace clscope::tracer {

void createdFromSource(cl_program program, cl_uint count, const char** strings,
                       const size_t* lengths);
void createdFromBinary(cl_program program, std::string_view binary);
void createdFromOther(cl_program program, const char* origin);
/// A binary that is loaded again later is then known by its source.
void gaveBinaries(cl_program program, const unsigned char* const* binaries);

void built(cl_program program, const char* options, cl_int error, uint64_t durationNs);
void linked(cl_program program, std::span<const cl_program> inputs, const char* options,
            cl_int error, uint64_t durationNs);

struct Kernel {
  /// Lives for ever.
  const char* name = "";
  uint64_t hash = 0;
  /// Identifies a source together with its options.
  uint64_t build = 0;
  /// In the shared page.
  uint64_t* launches = nullptr;
};

void createdKernel(cl_kernel kernel);
/// `launches` is null if the handle is no kernel's.
Kernel kernelOf(cl_kernel kernel);

} // namespace clscope::tracer
