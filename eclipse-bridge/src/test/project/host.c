#include <CL/cl.h>

const char* path = "kernels/scale.cl";

cl_kernel create(cl_program program) { return clCreateKernel(program, "scale", NULL); }
