#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#pragma GCC visibility pop

#include <string>
#include <utility>
#include <vector>

namespace clscope::tracer {

/// The functions beneath the tracer. Calls through here are not recorded.
inline cl_icd_dispatch next;

/// Asks one of the clGet…Info functions. A failure gives zero.
template <class T> T info(auto query, auto... subject) {
  T value{};
  query(subject..., sizeof value, &value, nullptr);
  return value;
}

std::string infoText(auto query, auto... subject) {
  size_t size = 0;
  query(subject..., 0, nullptr, &size);
  std::string text(size, '\0');
  query(subject..., size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

inline std::vector<cl_device_id> devicesOf(cl_program program) {
  std::vector<cl_device_id> devices(
      info<cl_uint>(next.clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES));
  next.clGetProgramInfo(program, CL_PROGRAM_DEVICES, devices.size() * sizeof(cl_device_id),
                        devices.data(), nullptr);
  return devices;
}

inline uint64_t number(const void* handle) { return reinterpret_cast<uintptr_t>(handle); }

} // namespace clscope::tracer
