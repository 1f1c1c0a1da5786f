// The ICD loader skips a broken driver in silence, so its steps are repeated here to learn why.

#include "server/agent/devices.h"

#include <fmt/format.h>

#include <dlfcn.h>
#include <filesystem>
#include <fstream>

namespace clscope {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> faultOf(const std::string& library) {
  if (library.empty())
    return "it is empty or cannot be read";
  if (library.ends_with('\r'))
    return "its line ends in a carriage return, which the loader takes for part of the name";
  void* handle = ::dlopen(library.c_str(), RTLD_LAZY);
  if (!handle)
    return ::dlerror();
  if (!::dlsym(handle, "clGetExtensionFunctionAddress"))
    return library + " is not an OpenCL driver";
  return std::nullopt;
}

} // namespace

std::map<std::string, std::string> registeredDrivers() {
  std::map<std::string, std::string> drivers;
  auto readIcd = [&](const fs::path& path) {
    std::ifstream file(path);
    if (path.extension() == ".icd")
      std::getline(file, drivers[path]);
  };
  const char* vendors = std::getenv("OCL_ICD_VENDORS");
  fs::path folder = vendors && *vendors ? vendors : "/etc/OpenCL/vendors";
  std::error_code absent;
  if (fs::is_regular_file(folder, absent))
    readIcd(folder);
  for (const auto& entry : fs::directory_iterator(folder, absent))
    readIcd(entry);
  return drivers;
}

std::vector<Failure> brokenDrivers() {
  std::vector<Failure> broken;
  for (const auto& [icd, library] : registeredDrivers())
    if (auto fault = faultOf(library))
      broken.push_back({Blame::environment, "load a driver",
                        fmt::format("the driver that {} names does not load: {}", icd, *fault),
                        fmt::format("Reinstall that driver, make {} hold its library's path, or "
                                    "remove that file.",
                                    icd)});
  return broken;
}

} // namespace clscope
