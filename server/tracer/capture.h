#pragma once

// Saves the arguments of chosen launches, before and after they run.

#include "server/tracer/programs.h"

namespace clscope::tracer {

/// Whether any launch is to be captured. If not, nothing else here is called.
inline bool capturing;

void startCapturing();

void objectMade(const void* handle, bool isSampler);
void objectHeld(const void* handle, int change);
void userEventsChanged(int change);
/// Forgets the handle's arguments, or takes those of the kernel that it is a clone of.
void argumentsReset(cl_kernel kernel, cl_kernel original);
void argumentSet(cl_kernel kernel, cl_uint position, size_t size, const void* value);
void svmArgumentSet(cl_kernel kernel, cl_uint position);

/// The parameters of clEnqueueNDRangeKernel.
struct KernelLaunch {
  cl_command_queue queue;
  cl_kernel kernel;
  cl_uint dimensions;
  const size_t *offset, *global, *local;
  cl_uint waitCount;
  const cl_event* waitList;
};

/// Returns whether this launch was chosen and its inputs were saved.
bool captureInputs(const KernelLaunch& launch, const Kernel& kernel, uint64_t index);
void captureOutputs(const KernelLaunch& launch, const Kernel& kernel, uint64_t index,
                    cl_event done);

} // namespace clscope::tracer
