// Makes PoCL an OpenCL 1.1 device of the embedded profile, with neither long nor double. It is
// linked with the loader, which supplies the other entry points.

#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info which, size_t room, void* value,
                       size_t* size) {
  const char* text = which == CL_DEVICE_VERSION            ? "OpenCL 1.1 embedded"
                     : which == CL_DEVICE_OPENCL_C_VERSION ? "OpenCL C 1.1"
                     : which == CL_DEVICE_PROFILE          ? "EMBEDDED_PROFILE"
                     : which == CL_DEVICE_EXTENSIONS
                         ? "cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "
                           "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics "
                           "cl_khr_local_int32_extended_atomics"
                         : NULL;
  if (which > CL_DEVICE_OPENCL_C_VERSION)
    return CL_INVALID_VALUE;
  // A device whose size_t has 64 bits has long too.
  if (which == CL_DEVICE_ADDRESS_BITS) {
    *(cl_uint*)value = 32;
    return CL_SUCCESS;
  }
  if (!text)
    return REAL(clGetDeviceInfo)(device, which, room, value, size);
  if (size)
    *size = strlen(text) + 1;
  if (value)
    strncpy(value, text, room);
  return CL_SUCCESS;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* sizes, cl_int* status) {
  const char* all[] = {"#undef cl_khr_fp64\n#undef cl_khr_int64_base_atomics\n"
                       "#undef cl_khr_int64_extended_atomics\n#undef __opencl_c_int64\n"
                       "#undef __opencl_c_fp64\n#define __EMBEDDED_PROFILE__ 1\n"
                       "#undef __OPENCL_C_VERSION__\n#undef CL_VERSION_1_2\n"
                       "#pragma GCC poison long ulong long2 ulong2 double static\n#line 1\n",
                       texts[0]};
  size_t lengths[] = {0, sizes ? sizes[0] : 0};
  return REAL(clCreateProgramWithSource)(context, count + 1, all, lengths, status);
}

// A loader has these, and crashes in them if the driver does not.
#define ABSENT(name)                                                                               \
  void absent_##name(void) __asm__(#name);                                                         \
  void absent_##name(void) { abort(); }
ABSENT(clEnqueueFillBuffer)
ABSENT(clCreateImage)
ABSENT(clGetKernelArgInfo)
ABSENT(clCreateCommandQueueWithProperties)
