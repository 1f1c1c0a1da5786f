#include "protocol/opencl_errors.h"

#include <CL/cl_ext.h>

namespace clscope {

std::string openClErrorName(int code) {
#define NAMED(name)                                                                                \
  case name:                                                                                       \
    return #name;
  switch (code) {
    NAMED(CL_SUCCESS)
    NAMED(CL_DEVICE_NOT_FOUND)
    NAMED(CL_DEVICE_NOT_AVAILABLE)
    NAMED(CL_COMPILER_NOT_AVAILABLE)
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE)
    NAMED(CL_OUT_OF_RESOURCES)
    NAMED(CL_OUT_OF_HOST_MEMORY)
    NAMED(CL_PROFILING_INFO_NOT_AVAILABLE)
    NAMED(CL_MEM_COPY_OVERLAP)
    NAMED(CL_IMAGE_FORMAT_MISMATCH)
    NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED)
    NAMED(CL_BUILD_PROGRAM_FAILURE)
    NAMED(CL_MAP_FAILURE)
    NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET)
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    NAMED(CL_COMPILE_PROGRAM_FAILURE)
    NAMED(CL_LINKER_NOT_AVAILABLE)
    NAMED(CL_LINK_PROGRAM_FAILURE)
    NAMED(CL_DEVICE_PARTITION_FAILED)
    NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE)
    NAMED(CL_INVALID_VALUE)
    NAMED(CL_INVALID_DEVICE_TYPE)
    NAMED(CL_INVALID_PLATFORM)
    NAMED(CL_INVALID_DEVICE)
    NAMED(CL_INVALID_CONTEXT)
    NAMED(CL_INVALID_QUEUE_PROPERTIES)
    NAMED(CL_INVALID_COMMAND_QUEUE)
    NAMED(CL_INVALID_HOST_PTR)
    NAMED(CL_INVALID_MEM_OBJECT)
    NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)
    NAMED(CL_INVALID_IMAGE_SIZE)
    NAMED(CL_INVALID_SAMPLER)
    NAMED(CL_INVALID_BINARY)
    NAMED(CL_INVALID_BUILD_OPTIONS)
    NAMED(CL_INVALID_PROGRAM)
    NAMED(CL_INVALID_PROGRAM_EXECUTABLE)
    NAMED(CL_INVALID_KERNEL_NAME)
    NAMED(CL_INVALID_KERNEL_DEFINITION)
    NAMED(CL_INVALID_KERNEL)
    NAMED(CL_INVALID_ARG_INDEX)
    NAMED(CL_INVALID_ARG_VALUE)
    NAMED(CL_INVALID_ARG_SIZE)
    NAMED(CL_INVALID_KERNEL_ARGS)
    NAMED(CL_INVALID_WORK_DIMENSION)
    NAMED(CL_INVALID_WORK_GROUP_SIZE)
    NAMED(CL_INVALID_WORK_ITEM_SIZE)
    NAMED(CL_INVALID_GLOBAL_OFFSET)
    NAMED(CL_INVALID_EVENT_WAIT_LIST)
    NAMED(CL_INVALID_EVENT)
    NAMED(CL_INVALID_OPERATION)
    NAMED(CL_INVALID_GL_OBJECT)
    NAMED(CL_INVALID_BUFFER_SIZE)
    NAMED(CL_INVALID_MIP_LEVEL)
    NAMED(CL_INVALID_GLOBAL_WORK_SIZE)
    NAMED(CL_INVALID_PROPERTY)
    NAMED(CL_INVALID_IMAGE_DESCRIPTOR)
    NAMED(CL_INVALID_COMPILER_OPTIONS)
    NAMED(CL_INVALID_LINKER_OPTIONS)
    NAMED(CL_INVALID_DEVICE_PARTITION_COUNT)
    NAMED(CL_INVALID_PIPE_SIZE)
    NAMED(CL_INVALID_DEVICE_QUEUE)
    NAMED(CL_INVALID_SPEC_ID)
    NAMED(CL_MAX_SIZE_RESTRICTION_EXCEEDED)
    NAMED(CL_PLATFORM_NOT_FOUND_KHR)
  default:
    return "error " + std::to_string(code);
  }
#undef NAMED
}

std::string openClErrorAdvice(int code) {
  switch (code) {
  case CL_DEVICE_NOT_FOUND:
  case CL_DEVICE_NOT_AVAILABLE:
    return "Check that the device is present and free, and that you may use it: GPUs often need "
           "membership of the group render or video.";
  case CL_COMPILER_NOT_AVAILABLE:
    return "This driver has no compiler. Install the vendor's, or choose another device.";
  case CL_MEM_OBJECT_ALLOCATION_FAILURE:
  case CL_OUT_OF_HOST_MEMORY:
  case CL_INVALID_BUFFER_SIZE:
    return "There is not enough memory. Use smaller buffers, or end other users of the device.";
  case CL_OUT_OF_RESOURCES:
    return "Either the kernel needs more registers or local memory than a work-group has, so try a "
           "smaller --local, or it went out of bounds, which clscope sanitize finds.";
  case CL_IMAGE_FORMAT_NOT_SUPPORTED:
  case CL_INVALID_IMAGE_FORMAT_DESCRIPTOR:
    return "Choose another order or type. Every device with images has RGBA with FLOAT.";
  case CL_INVALID_IMAGE_SIZE:
  case CL_INVALID_IMAGE_DESCRIPTOR:
    return "The image is probably too large for this device. Use a smaller one.";
  case CL_MISALIGNED_SUB_BUFFER_OFFSET:
    return "Make the offset a multiple of the device's alignment, which is often 128 or 512 bytes.";
  case CL_INVALID_BUILD_OPTIONS:
    return "The driver does not know one of the options, or this language version.";
  case CL_INVALID_KERNEL_NAME:
  case CL_INVALID_ARG_INDEX:
  case CL_INVALID_ARG_SIZE:
  case CL_INVALID_KERNEL_ARGS:
    return "The driver sees another name or signature. Look for a condition on a vendor's macro.";
  case CL_INVALID_WORK_GROUP_SIZE:
  case CL_INVALID_WORK_ITEM_SIZE:
    return "Choose a --local that divides --global and is within the limit that clscope build "
           "shows.";
  case CL_INVALID_GLOBAL_WORK_SIZE:
  case CL_INVALID_GLOBAL_OFFSET:
    return "The range is beyond what the device can address. Use a smaller --global or --offset.";
  case CL_PROFILING_INFO_NOT_AVAILABLE:
  case CL_INVALID_QUEUE_PROPERTIES:
    return "The driver's timer is off. Look for a profiling switch in the vendor's documentation.";
  default:
    return "Run clscope doctor to check the driver.";
  }
}

} // namespace clscope
