#pragma once

// The profiling interface of Intel's FPGA runtime, which no Khronos header declares. It needs
// OpenCL's types, and nothing of the C++ library.

#include <CL/cl.h>

namespace clscope::intel_fpga {

constexpr auto counterFunction = "clGetProfileDataDeviceIntelFPGA";
/// Unless this is 1 when the runtime starts, it writes no counters.
constexpr auto profilingVariable = "ACL_RUNTIME_PROFILING_ACTIVE";
/// The runtime writes them to this file in the working folder, and returns none.
constexpr auto counterFile = "profile.mon";

/// Asks for the counters of the program's autorun kernels, through the address of counterFunction.
inline cl_int readCounters(void* function, cl_device_id device, cl_program program) {
  using Function = cl_int (*)(cl_device_id, cl_program, cl_bool readEnqueued, cl_bool readAutorun,
                              cl_bool clear, size_t, void*, size_t*, cl_int*);
  cl_int unused = CL_SUCCESS;
  return reinterpret_cast<Function>(function)(device, program, CL_TRUE, CL_TRUE, CL_FALSE, 0,
                                              nullptr, nullptr, &unused);
}

} // namespace clscope::intel_fpga
