#include "server/agent/opencl.h"

#include "protocol/failure.h"
#include "protocol/opencl_errors.h"

#include <fmt/format.h>

#include <dlfcn.h>

namespace clscope {
namespace {

constexpr auto loadStep = "load the OpenCL library";

struct Library {
  void* handle;
  std::string path;
};

Library load() {
  const char* chosen = std::getenv("CLSCOPE_OPENCL_LIBRARY");
  const char* name = chosen ? chosen : "libOpenCL.so.1";
  void* handle = ::dlopen(name, RTLD_NOW);
  if (!handle)
    fail(Blame::environment, loadStep, ::dlerror(),
         "Install an ICD loader and a driver (on Debian: apt install ocl-icd-libopencl1 "
         "pocl-opencl-icd), or set CLSCOPE_OPENCL_LIBRARY to the path of the vendor's library.");
  Dl_info found{};
  return {handle, ::dladdr(::dlsym(handle, "clGetPlatformIDs"), &found) ? found.dli_fname : name};
}

const Library& library() {
  static const Library loaded = load();
  return loaded;
}

} // namespace

const std::string& libraryPath() { return library().path; }

void* entryPoint(const char* name) {
  void* address = ::dlsym(library().handle, name);
  if (!address)
    fail(Blame::environment, loadStep, fmt::format("{} has no {}", libraryPath(), name),
         "Use a newer ICD loader or driver, or set CLSCOPE_OPENCL_LIBRARY to one.");
  return address;
}

void check(cl_int status, const std::string& step) {
  if (status == CL_SUCCESS)
    return;
  bool launchIsWrong =
      status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE ||
      status == CL_INVALID_GLOBAL_WORK_SIZE || status == CL_INVALID_GLOBAL_OFFSET ||
      status == CL_INVALID_IMAGE_SIZE || status == CL_INVALID_BUILD_OPTIONS ||
      status == CL_IMAGE_FORMAT_NOT_SUPPORTED || status == CL_MISALIGNED_SUB_BUFFER_OFFSET;
  fail(launchIsWrong ? Blame::input : Blame::environment, step,
       fmt::format("the driver could not {}: {}", step, openClErrorName(status)),
       openClErrorAdvice(status));
}

} // namespace clscope
