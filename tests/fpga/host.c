// Runs a binary of examples/fpga/pipeline.cl, and knows nothing of profiling. With a second
// argument, it then stays until that file exists, and leaves without releasing anything.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <stdio.h>
#include <unistd.h>

int main(int count, char** words) {
  static unsigned char binary[1 << 22];
  const unsigned char* start = binary;
  size_t size = fread(binary, 1, sizeof binary, fopen(words[1], "rb"));
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &start, NULL, NULL);
  clBuildProgram(program, 1, &device, "", NULL, NULL);

  // As the C++ bindings do with each copy.
  clRetainProgram(program);
  clReleaseProgram(program);

  cl_int values[] = {2, 4}, n = 2;
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
  for (int i = 0; i < 2; ++i) {
    cl_kernel kernel = clCreateKernel(program, i ? "gather" : "deal", NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    clSetKernelArg(kernel, 1, sizeof n, &n);
    clEnqueueTask(queue, kernel, 0, NULL, NULL);
  }
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
  printf("%d %d\n", values[0], values[1]);
  fflush(stdout);
  if (count == 2)
    clReleaseProgram(program);
  while (count > 2 && access(words[2], F_OK) != 0)
    usleep(20000);
  return 0;
}
