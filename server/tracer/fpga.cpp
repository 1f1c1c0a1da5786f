#include "server/tracer/fpga.h"

#include "protocol/intel_fpga.h"
#include "server/process/descriptor.h"
#include "server/tracer/queues.h"

#include <fcntl.h>
#include <mutex>

namespace clscope::tracer {
namespace {

struct Followed {
  void* function;
  cl_device_id device;
  cl_program program;
  /// The application's own. The driver's count may include its kernels'.
  int references = 1;
};

struct State {
  std::mutex mutex;
  std::vector<Followed> followed;
};

/// Null until there is something to follow, so that other platforms pay nothing.
std::atomic<State*> state;
pid_t owner;

void copyCounterFile() {
  Descriptor file(::open(intel_fpga::counterFile, O_RDONLY | O_CLOEXEC));
  std::string bytes;
  char block[1 << 14];
  for (ssize_t size = 0; (size = ::read(file.get(), block, sizeof block)) > 0;)
    bytes.append(block, size);
  if (!bytes.empty())
    replaceFile(intel_fpga::counterFile, bytes);
}

/// Whether it is worth trying again.
bool readCounters(const Followed& one) {
  cl_int status = intel_fpga::readCounters(one.function, one.device, one.program);
  note(Topic::vendorCounters, -status, infoText(next.clGetDeviceInfo, one.device, CL_DEVICE_NAME));
  if (status == CL_SUCCESS)
    copyCounterFile();
  return status == CL_SUCCESS;
}

/// Visits each program, and goes on following those for which `keeps` holds.
void visitFollowed(const auto& keeps) {
  // A child process has neither the device nor the thread that may hold the lock.
  if (!state || ::getpid() != owner)
    return;
  std::lock_guard lock(state.load()->mutex);
  auto& followed = state.load()->followed;
  for (auto one = followed.begin(); one != followed.end();)
    one = keeps(*one) ? one + 1 : followed.erase(one);
}

bool readLastCounters(const Followed& one) {
  readCounters(one);
  return false;
}

void* readEverySecond(void*) {
  for (;;) {
    ::sleep(1);
    visitFollowed(readCounters);
  }
}

State& started() {
  static State* made = [] {
    owner = ::getpid();
    std::atexit([] { visitFollowed(readLastCounters); });
    startThread(readEverySecond);
    return state = new State;
  }();
  return *made;
}

} // namespace

void followCounters(cl_program program) {
  for (cl_device_id device : devicesOf(program)) {
    auto* platform = info<cl_platform_id>(next.clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
    // An old driver's table may end before the function that looks others up.
    if (!infoText(next.clGetPlatformInfo, platform, CL_PLATFORM_NAME).contains("FPGA"))
      continue;
    void* function =
        next.clGetExtensionFunctionAddressForPlatform(platform, intel_fpga::counterFunction);
    if (!function)
      continue;
    State& all = started();
    std::lock_guard lock(all.mutex);
    std::erase_if(all.followed, [&](const Followed& one) {
      return one.program == program && one.device == device;
    });
    all.followed.push_back({function, device, program});
  }
}

void programHeld(cl_program program, int change) {
  visitFollowed([&](Followed& one) {
    return one.program != program || (one.references += change) > 0 || readLastCounters(one);
  });
}

} // namespace clscope::tracer
