// A mock: an OpenCL layer that makes Intel's FPGA emulator look like a board. It has no compiler,
// and its clGetProfileDataDeviceIntelFPGA keeps to what the source of Intel's runtime does. It
// writes a line, not counters.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cl_icd_dispatch* beneath;
static cl_icd_dispatch own;
static int profiling;

static cl_int getProfileData(cl_device_id device, cl_program program, cl_bool enqueued,
                             cl_bool autorun, cl_bool clear, size_t size, void* value,
                             size_t* sizeNeeded, cl_int* error) {
  static int calls;
  cl_uint references = 0;
  if (!device)
    return CL_INVALID_DEVICE;
  if (beneath->clGetProgramInfo(program, CL_PROGRAM_REFERENCE_COUNT, sizeof references, &references,
                                NULL) != CL_SUCCESS)
    return CL_INVALID_PROGRAM;
  if (!autorun)
    return CL_SUCCESS;
  if (getenv("MOCK_NO_COUNTERS"))
    return CL_INVALID_KERNEL_NAME;
  FILE* file = profiling ? fopen("profile.mon", calls ? "a" : "w") : NULL;
  if (!file)
    return CL_OUT_OF_RESOURCES;
  fprintf(file, "mock reading %d\n", ++calls);
  fclose(file);
  return CL_SUCCESS;
}

static void* getFunction(cl_platform_id platform, const char* name) {
  return strcmp(name, "clGetProfileDataDeviceIntelFPGA") == 0
             ? (void*)getProfileData
             : beneath->clGetExtensionFunctionAddressForPlatform(platform, name);
}

static cl_int getDeviceInfo(cl_device_id device, cl_device_info what, size_t size, void* value,
                            size_t* sizeNeeded) {
  static const char name[] = "mock board";
  if (what != CL_DEVICE_NAME)
    return beneath->clGetDeviceInfo(device, what, size, value, sizeNeeded);
  if (value)
    snprintf(value, size, "%s", name);
  if (sizeNeeded)
    *sizeNeeded = sizeof name;
  return CL_SUCCESS;
}

static cl_program createFromSource(cl_context context, cl_uint count, const char** texts,
                                   const size_t* sizes, cl_int* error) {
  if (error)
    *error = CL_INVALID_OPERATION;
  return NULL;
}

cl_int clGetLayerInfo(cl_layer_info what, size_t size, void* value, size_t* sizeNeeded) {
  if (what != CL_LAYER_API_VERSION)
    return CL_INVALID_VALUE;
  *(cl_layer_api_version*)value = CL_LAYER_API_VERSION_100;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* ownEntries,
                   const cl_icd_dispatch** functions) {
  const char* active = getenv("ACL_RUNTIME_PROFILING_ACTIVE");
  profiling = active && strcmp(active, "1") == 0;
  beneath = target;
  own = *target;
  own.clGetExtensionFunctionAddressForPlatform = getFunction;
  own.clGetDeviceInfo = getDeviceInfo;
  own.clCreateProgramWithSource = createFromSource;
  *ownEntries = sizeof own / sizeof(void*);
  *functions = &own;
  return CL_SUCCESS;
}
