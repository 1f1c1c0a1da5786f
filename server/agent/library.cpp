// Finds OpenCL. Desktops have an ICD loader; boards, phones and containers often have only the
// vendor's library, under a name and in a place of the vendor's choosing.

#include "server/agent/devices.h"

#include <fmt/format.h>

#include <cstring>
#include <dlfcn.h>
#include <unistd.h>

namespace clscope {
namespace {

constexpr auto loadStep = "load the OpenCL library";
constexpr auto howToChoose = "give the path of the vendor's library as \"library\" in the target's "
                             "settings, or in CLSCOPE_OPENCL_LIBRARY.";

template <class Function> Function* symbol(void* handle, const char* name) {
  return reinterpret_cast<Function*>(::dlsym(handle, name));
}

class Library {
public:
  Library(void* handle, std::string name) : path(std::move(name)), handle_(handle) {
    // Pixel phones hand out their entry points only when asked.
    if (auto* enable = symbol<void()>(handle, "enableOpenCL")) {
      enable();
      loadPointer_ = symbol<void*(const char*)>(handle, "loadOpenCLPointer");
    }
    listPlatforms = reinterpret_cast<decltype(listPlatforms)>(exported("clGetPlatformIDs"));
    // A driver that expects a loader has its entry points in a table that each object points to.
    if (auto* extension = symbol<void*(const char*)>(handle, "clGetExtensionFunctionAddress");
        extension && !(listPlatforms && exported("clCreateKernel"))) {
      listPlatforms =
          reinterpret_cast<decltype(listPlatforms)>(extension("clIcdGetPlatformIDsKHR"));
      cl_platform_id platform = nullptr;
      if (listPlatforms && listPlatforms(1, &platform, nullptr) == CL_SUCCESS && platform)
        table_ = *reinterpret_cast<void***>(platform);
    }
    if (Dl_info found{}; ::dladdr(reinterpret_cast<void*>(listPlatforms), &found))
      path = found.dli_fname;
  }

  bool hasPlatform() const {
    cl_uint count = 0;
    return listPlatforms(0, nullptr, &count) == CL_SUCCESS && count > 0;
  }

  void* find(const char* name, size_t offset) const {
    if (offset == offsetof(cl_icd_dispatch, clGetPlatformIDs))
      return reinterpret_cast<void*>(listPlatforms);
    return table_ ? table_[offset / sizeof(void*)] : exported(name);
  }

  std::string path;
  /// Null if this is not an OpenCL library.
  decltype(&clGetPlatformIDs) listPlatforms;

private:
  void* exported(const char* name) const {
    return loadPointer_ ? loadPointer_(name) : ::dlsym(handle_, name);
  }

  void* handle_;
  void* (*loadPointer_)(const char*) = nullptr;
  void** table_ = nullptr;
};

std::vector<std::string> candidates() {
  std::vector<std::string> names{"libOpenCL.so.1", "libOpenCL.so"};
  for (const auto& [icd, driver] : registeredDrivers())
    if (!driver.empty())
      names.push_back(driver);
  std::string lib = sizeof(void*) == 8 ? "lib64/" : "lib/";
  for (const std::string& folder : {std::string(), "/vendor/" + lib, "/system/vendor/" + lib,
                                    "/system/" + lib, std::string("/usr/local/lib/")})
    for (const char* name :
         {"libOpenCL.so", "libOpenCL-pixel.so", "egl/libGLES_mali.so", "libGLES_mali.so",
          "libmali.so", "libmali.so.1", "libMali.so", "libPVROCL.so", "libPVROCL.so.1",
          "libVivanteOpenCL.so", "libnvidia-opencl.so.1"})
      if (!folder.empty() || !std::strchr(name, '/'))
        names.push_back(folder + name);
  return names;
}

Library load() {
  const char* chosen = std::getenv("CLSCOPE_OPENCL_LIBRARY");
  std::optional<Library> empty;
  std::vector<std::string> faults;
  for (const std::string& name : chosen ? std::vector<std::string>{chosen} : candidates()) {
    void* handle = ::dlopen(name.c_str(), RTLD_NOW);
    if (!handle) {
      // One that is there but does not load, as for want of another library, is worth naming.
      std::string fault = ::dlerror();
      if (chosen || ::access(name.c_str(), F_OK) == 0 ||
          (!fault.starts_with(name + ": cannot open") && !fault.ends_with(name + "\" not found")))
        faults.push_back(fault);
      continue;
    }
    Library library(handle, name);
    if (!library.listPlatforms) {
      faults.push_back(name + " has no clGetPlatformIDs, so it is not an OpenCL library");
    } else if (library.hasPlatform()) {
      return library;
    } else if (!empty) {
      empty = library;
      // Someone who chose the loader's drivers wants no others.
      if (std::getenv("OCL_ICD_VENDORS"))
        break;
    }
  }
  if (empty)
    return *empty;
  fail(Blame::environment, loadStep,
       faults.empty() ? "there is no libOpenCL.so, nor a library of Arm, Imagination, NVIDIA, "
                        "Qualcomm or Vivante in its usual place"
                      : faults.front(),
       fmt::format("Install an ICD loader and a driver (on Debian: apt install ocl-icd-libopencl1 "
                   "pocl-opencl-icd), or {}",
                   howToChoose));
}

const Library& library() {
  static const Library loaded = load();
  return loaded;
}

} // namespace

const std::string& libraryPath() { return library().path; }

void* entryPoint(const char* name, size_t offset) {
  void* address = library().find(name, offset);
  if (!address)
    fail(Blame::environment, loadStep, fmt::format("{} has no {}", libraryPath(), name),
         fmt::format("Use a newer ICD loader or driver, or {}", howToChoose));
  return address;
}

} // namespace clscope
