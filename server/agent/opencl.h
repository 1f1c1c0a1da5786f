#pragma once

#include <CL/cl_icd.h>

#include <memory>
#include <string>
#include <vector>

/// An entry point, looked up on first use. Fails by name if the library lacks it.
#define OPENCL(name)                                                                               \
  (*[] {                                                                                           \
    static auto* function = reinterpret_cast<decltype(&::name)>(                                   \
        ::clscope::entryPoint(#name, offsetof(cl_icd_dispatch, name)));                            \
    return function;                                                                               \
  }())

namespace clscope {

/// Loads the OpenCL library if need be, and gives its path.
const std::string& libraryPath();
/// `offset` is its place in a driver's dispatch table.
void* entryPoint(const char* name, size_t offset);

/// Fails with the error's name and its likely cause, unless `status` is success.
void check(cl_int status, const std::string& step);

/// Calls a function whose last parameter receives the status.
auto checked(const std::string& step, auto& function, auto... arguments) {
  cl_int status = CL_SUCCESS;
  auto result = function(arguments..., &status);
  check(status, step);
  return result;
}

/// A list-valued property from a clGet*Info function. Empty if the driver does not know it.
template <class T> std::vector<T> queryList(auto& function, auto... arguments) {
  size_t size = 0;
  if (function(arguments..., 0, nullptr, &size) != CL_SUCCESS)
    return {};
  std::vector<T> values(size / sizeof(T));
  function(arguments..., values.size() * sizeof(T), values.data(), nullptr);
  return values;
}

/// Zero if the driver does not know it.
template <class T> T query(auto& function, auto... arguments) {
  T value{};
  function(arguments..., sizeof value, &value, nullptr);
  return value;
}

std::string queryText(auto& function, auto... arguments) {
  auto characters = queryList<char>(function, arguments...);
  std::string text(characters.begin(), characters.end());
  return text.erase(text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
}

struct Release {
  void operator()(cl_program object) const { OPENCL(clReleaseProgram)(object); }
  void operator()(cl_kernel object) const { OPENCL(clReleaseKernel)(object); }
  void operator()(cl_mem object) const { OPENCL(clReleaseMemObject)(object); }
  void operator()(cl_sampler object) const { OPENCL(clReleaseSampler)(object); }
  void operator()(cl_event object) const { OPENCL(clReleaseEvent)(object); }
};
template <class Handle> using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

} // namespace clscope
