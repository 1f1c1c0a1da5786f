#pragma once

// Intel's FPGA runtime reads the counters of autorun kernels only when the host asks. This asks on
// the application's behalf: once a second, before a program is released, and at the exit.

#include "server/tracer/opencl.h"

namespace clscope::tracer {

/// Follows a program that has been built, if its platform has the function.
void followCounters(cl_program program);
/// Before the application retains (+1) or releases (-1) it.
void programHeld(cl_program program, int change);

} // namespace clscope::tracer
