// The ways into the tracer. A loader that has layers calls clInitLayer. Otherwise the application
// reaches the functions exported here: by preloading, through dlsym, or because this library stands
// in for libOpenCL.so. When both ways are open the exports only pass calls on, so none counts
// twice.

#include "server/tracer/intercept.h"
#include "server/tracer/library.h"

#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>

#include <algorithm>
#include <cstring>
#include <dlfcn.h>

#define CLSCOPE_INTERCEPT(name) Intercept<Function::name, &cl_icd_dispatch::name>

namespace clscope::tracer {
namespace {

constinit const cl_icd_dispatch traced = [] {
  cl_icd_dispatch table{};
#define CLSCOPE_TRACE(name, arity) table.name = CLSCOPE_INTERCEPT(name)::traced;
  CLSCOPE_OPENCL_FUNCTIONS(CLSCOPE_TRACE)
  return table;
}();

/// The library that the application asked dlsym about, or else the one that was found for it.
std::atomic<void*> library;
cl_icd_dispatch libraryFunctions;
std::atomic<bool> attached;

void fillGaps(cl_icd_dispatch& table) {
#define CLSCOPE_FILL(name, arity)                                                                  \
  table.name = table.name ? table.name : CLSCOPE_INTERCEPT(name)::missing;
  CLSCOPE_OPENCL_FUNCTIONS(CLSCOPE_FILL)
}

/// Puts the tracer on top of these functions, unless it is already on top of others.
bool attach(const cl_icd_dispatch& functions, size_t size) {
  if (!openLog() || attached.exchange(true))
    return false;
  std::memcpy(&next, &functions, std::min(size, sizeof next));
  fillGaps(next);
  startCapturing();
  return true;
}

const cl_icd_dispatch* chooseRoute() {
  if (!library)
    library = findLibrary();
  auto find = [](const char* name) {
    void* function = library ? systemDlsym()(library, name) : nullptr;
    return function && !isOwn(function) ? function : nullptr;
  };
#define CLSCOPE_FIND(name, arity)                                                                  \
  libraryFunctions.name = reinterpret_cast<decltype(next.name)>(find(#name));
  CLSCOPE_OPENCL_FUNCTIONS(CLSCOPE_FIND)
  fillGaps(libraryFunctions);
  // A loader that has layers attaches this one now.
  probing = true;
  cl_uint platforms = 0;
  libraryFunctions.clGetPlatformIDs(0, nullptr, &platforms);
  probing = false;
  ::dlerror();
  return attach(libraryFunctions, sizeof libraryFunctions) ? &traced : &libraryFunctions;
}

const cl_icd_dispatch& route() {
  if (probing) [[unlikely]]
    return libraryFunctions;
  static const cl_icd_dispatch* const chosen = chooseRoute();
  return *chosen;
}

} // namespace
} // namespace clscope::tracer

using namespace clscope::tracer;

#define CLSCOPE_PARAMETER(z, position, name) CLSCOPE_INTERCEPT(name)::Argument<position> a##position
#define CLSCOPE_EXPORT(name, arity)                                                                \
  extern "C" [[gnu::visibility("default")]] CLSCOPE_INTERCEPT(name)::Result name(                  \
      BOOST_PP_ENUM(arity, CLSCOPE_PARAMETER, name)) {                                             \
    return route().name(BOOST_PP_ENUM_PARAMS(arity, a));                                           \
  }
CLSCOPE_OPENCL_FUNCTIONS(CLSCOPE_EXPORT)

extern "C" cl_int clGetLayerInfo(cl_layer_info what, size_t size, void* value, size_t* sizeNeeded) {
  static constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  std::string_view answer(reinterpret_cast<const char*>(&version), sizeof version);
  if (what == CL_LAYER_NAME)
    answer = {"clscope", sizeof "clscope"};
  if ((what != CL_LAYER_NAME && what != CL_LAYER_API_VERSION) || (value && size < answer.size()))
    return CL_INVALID_VALUE;
  if (value)
    answer.copy(static_cast<char*>(value), answer.size());
  if (sizeNeeded)
    *sizeNeeded = answer.size();
  return CL_SUCCESS;
}

extern "C" cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* beneath, cl_uint* ownEntries,
                              const cl_icd_dispatch** own) {
  if (!beneath || !ownEntries || !own || !attach(*beneath, entries * sizeof(void*)))
    return CL_INVALID_VALUE;
  *ownEntries = sizeof traced / sizeof(void*);
  *own = &traced;
  return CL_SUCCESS;
}

#ifdef __GLIBC__
namespace {

/// Gives the tracer's export in place of a function of the application's OpenCL library.
[[gnu::noinline]] void* substitute(void* handle, const char* name) {
#define CLSCOPE_ADDRESS(name, arity) reinterpret_cast<void*>(::name),
  void* const exports[] = {CLSCOPE_OPENCL_FUNCTIONS(CLSCOPE_ADDRESS)};
  size_t position = std::ranges::find(functionNames, name) - functionNames;
  if (position == std::size(exports) || probing)
    return nullptr;
  void* function = systemDlsym()(handle, name);
  if (!function || isOwn(function))
    return nullptr;
  // Loaders ask drivers for these, so they do not tell which library is the application's.
  using enum Function;
  if (!library && !attached &&
      !isOneOf(Function(position), clGetPlatformInfo, clGetExtensionFunctionAddress,
               clGetExtensionFunctionAddressForPlatform))
    library = pinLibraryOf(function);
  return library && systemDlsym()(library, name) == function ? exports[position] : nullptr;
}

} // namespace

extern "C" [[gnu::visibility("default")]] void* dlsym(void* handle, const char* name) noexcept {
  if (handle != RTLD_NEXT && handle != RTLD_DEFAULT && name[0] == 'c' && name[1] == 'l')
    if (void* function = substitute(handle, name))
      return function;
  // This must be a tail call, since RTLD_NEXT is relative to the caller. The build always
  // optimises.
  return systemDlsym()(handle, name);
}
#endif
