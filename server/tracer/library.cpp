#include "server/tracer/library.h"

#include "server/tracer/format.h"

#include <atomic>
#include <cstdlib>
#include <dlfcn.h>
#include <link.h>
#include <string>
#include <vector>

namespace clscope::tracer {
namespace {

void* libraryAt(const char* path, int flags) {
  void* handle = path && *path ? ::dlopen(path, RTLD_LAZY | flags) : nullptr;
  if (!handle)
    return nullptr;
  // Drivers behind a loader export clGetPlatformInfo and the like, but seldom this.
  void* function = systemDlsym()(handle, "clCreateKernel");
  void* library = function && !isOwn(function) ? pinLibraryOf(function) : nullptr;
  ::dlclose(handle);
  return library;
}

std::vector<std::string> loadedLibraries() {
  std::vector<std::string> paths;
  ::dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* list) {
        static_cast<decltype(paths)*>(list)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

/// Where the dynamic linker looks for the program's libraries, its cache aside.
std::vector<std::string> searchPath() {
#ifdef __GLIBC__
  void* program = ::dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo size{};
  if (::dlinfo(program, RTLD_DI_SERINFOSIZE, &size) != 0)
    return {};
  std::vector<Dl_serinfo> list(size.dls_size / sizeof size + 1, size);
  ::dlinfo(program, RTLD_DI_SERINFO, list.data());
  std::vector<std::string> folders;
  for (const Dl_serpath* entry = list[0].dls_serpath; folders.size() < size.dls_cnt; ++entry)
    folders.emplace_back(entry->dls_name);
  return folders;
#else
  return {"/vendor/lib64", "/vendor/lib", "/system/vendor/lib64", "/system/vendor/lib"};
#endif
}

} // namespace

Lookup systemDlsym() {
#ifdef __GLIBC__
  // No guarded static: allocators and sanitizers call dlsym before anything is initialised.
  static constinit std::atomic<Lookup> found = nullptr;
  for (const char* version : {"GLIBC_2.34", "GLIBC_2.17", "GLIBC_2.4", "GLIBC_2.2.5", "GLIBC_2.0"})
    if (!found)
      found = reinterpret_cast<Lookup>(::dlvsym(RTLD_DEFAULT, "dlsym", version));
  return found;
#else
  return ::dlsym;
#endif
}

bool isOwn(const void* function) {
  Dl_info its{}, own{};
  ::dladdr(function, &its);
  ::dladdr(reinterpret_cast<void*>(isOwn), &own);
  return its.dli_fbase == own.dli_fbase;
}

void* pinLibraryOf(const void* function) {
  Dl_info place{};
  return ::dladdr(function, &place) ? ::dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
}

void* findLibrary() {
  if (void* named = libraryAt(::getenv(libraryVariable), 0))
    return named;
  if (systemDlsym()(RTLD_NEXT, "clCreateKernel"))
    return RTLD_NEXT;
  // An extension module's libraries are loaded outside the global scope.
  for (const std::string& path : loadedLibraries())
    if (void* library = libraryAt(path.c_str(), RTLD_NOLOAD))
      return library;
  for (const std::string& folder : searchPath())
    for (const char* name : {"/libOpenCL.so.1", "/libOpenCL.so"})
      if (void* library = libraryAt((folder + name).c_str(), 0))
        return library;
  return libraryAt("libOpenCL.so.1", 0);
}

} // namespace clscope::tracer
