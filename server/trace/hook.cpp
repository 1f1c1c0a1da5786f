#include "server/trace/hook.h"

#include "protocol/failure.h"
#include "server/process/descriptor.h"
#include "server/tracer/format.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <unistd.h>

namespace clscope::trace {
namespace {

namespace fs = std::filesystem;

std::string valueOf(const Environment& environment, const std::string& name) {
  const char* inherited = std::getenv(name.c_str());
  return environment.contains(name) ? environment.at(name) : inherited ? inherited : "";
}

void prepend(Environment& environment, const std::string& name, const std::string& item) {
  std::string rest = valueOf(environment, name);
  environment[name] = rest.empty() ? item : item + ":" + rest;
}

/// The loaders' lists have no quoting, so an awkward path is reached through a descriptor of ours.
std::string listable(const fs::path& library) {
  if (library.native().find_first_of(" :;$") == std::string::npos)
    return library;
  static const Descriptor folder(::open(library.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  return fmt::format("/proc/{}/fd/{}/{}", ::getpid(), folder.get(), library.filename().native());
}

/// The stand-in searches the application's own folders, but its name hides the linker's cache.
void nameCachedLoader(Environment& environment) {
  std::istringstream folders(valueOf(environment, "LD_LIBRARY_PATH"));
  for (std::string folder; std::getline(folders, folder, ':');)
    for (const char* name : {"/libOpenCL.so.1", "/libOpenCL.so"})
      if (::access((folder + name).c_str(), F_OK) == 0)
        return;
  std::ifstream cache("/etc/ld.so.cache", std::ios::binary);
  for (std::string text;
       valueOf(environment, tracer::libraryVariable).empty() && std::getline(cache, text, '\0');)
    if (text.ends_with("/libOpenCL.so.1"))
      environment[tracer::libraryVariable] = text;
}

} // namespace

Environment tracerEnvironment(const Hook& hook, Environment given) {
  if (hook.way && hook.way != "layer" && hook.way != "preload" && hook.way != "stand-in")
    fail(Blame::input, "start the application", fmt::format("\"{}\" is not a hook", *hook.way),
         "Use layer, preload or stand-in, or leave it out.");
  fs::path library = hook.library;
  if (!fs::exists(library))
    fail(Blame::environment, "start the application", hook.library + " is missing",
         "Install clscope again, with all its files.");
  given[tracer::logVariable] = hook.log;
  if (!hook.way || hook.way == "layer")
    prepend(given, "OPENCL_LAYERS", listable(library));
  if (!hook.way || hook.way == "preload") {
    prepend(given, "LD_PRELOAD", listable(library));
    // AddressSanitizer would refuse to start behind a preloaded library.
    prepend(given, "ASAN_OPTIONS", "verify_asan_link_order=0");
  }
  if (hook.way == "stand-in") {
    if (hook.log.find_first_of(":;$") != std::string::npos)
      fail(Blame::input, "start the application",
           "the dynamic linker cannot search " + hook.log + ", which has :, ; or $ in its name",
           "Use another folder for the log, or another hook.");
    fs::path folder = fs::path(hook.log) / "stand-in";
    fs::create_directory(folder);
    for (const char* name : {"libOpenCL.so", "libOpenCL.so.1"})
      fs::create_symlink(library, folder / name);
    nameCachedLoader(given);
    prepend(given, "LD_LIBRARY_PATH", folder);
  }

  std::string& captures = given[tracer::captureVariable] = "";
  for (const std::string& launch : hook.captures)
    captures += launch + ",";
  if (hook.wantsSource || !captures.empty()) {
    given.try_emplace("OPENCV_OPENCL_CACHE_ENABLE", "0");
    given.try_emplace("PYOPENCL_NO_CACHE", "1");
  }
  return given;
}

} // namespace clscope::trace
