// The least that a C program does to time a kernel on three float buffers and an int.
// usage: minimal FILE KERNEL N GLOBAL_X GLOBAL_Y LOCAL_X LOCAL_Y LAUNCHES; prints each launch's ns.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  static char text[1 << 16];
  const char* source = text;
  FILE* file = argc == 9 ? fopen(argv[1], "r") : NULL;
  if (!file || !fread(text, 1, sizeof text - 1, file))
    return 2;
  int n = atoi(argv[3]);
  size_t global[] = {atol(argv[4]), atol(argv[5])}, local[] = {atol(argv[6]), atol(argv[7])};

  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 1, &device, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, argv[2], NULL);
  for (int i = 0; i < 3; ++i) {
    float one = 1;
    size_t size = global[0] * global[1] * sizeof one;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, NULL);
    clEnqueueFillBuffer(queue, buffer, &one, sizeof one, 0, size, 0, NULL, NULL);
    clSetKernelArg(kernel, i, sizeof buffer, &buffer);
  }
  clSetKernelArg(kernel, 3, sizeof n, &n);

  for (int i = 0; i < atoi(argv[8]); ++i) {
    cl_event event;
    cl_ulong start, end;
    if (clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, &event))
      return 1;
    clFinish(queue);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    printf("%lu\n", (unsigned long)(end - start));
  }
}
