#include "server/agent/contention.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

namespace clscope {

Contention::Contention(const OpenDevice& device)
    : units_(std::max(
          query<cl_uint>(OPENCL(clGetDeviceInfo), device.id, CL_DEVICE_MAX_COMPUTE_UNITS), 1U)) {
  if (!(query<cl_device_type>(OPENCL(clGetDeviceInfo), device.id, CL_DEVICE_TYPE) &
        CL_DEVICE_TYPE_CPU))
    return;
  std::unique_ptr<DIR, int (*)(DIR*)> threads(::opendir("/proc/self/task"), ::closedir);
  while (const dirent* entry = threads ? ::readdir(threads.get()) : nullptr) {
    // The service runs on the first thread, whose ID is the process's.
    std::string id = entry->d_name;
    if (id[0] == '.' || id == std::to_string(::getpid()))
      continue;
    if (int file =
            ::openat(::dirfd(threads.get()), (id + "/schedstat").c_str(), O_RDONLY | O_CLOEXEC);
        file >= 0)
      accounts_.push_back(file);
  }
}

Contention::~Contention() { std::ranges::for_each(accounts_, ::close); }

Contention::Totals Contention::totals() const {
  Totals totals;
  for (int account : accounts_) {
    char text[96] = {}, *rest = nullptr;
    if (::pread(account, text, sizeof text - 1, 0) <= 0)
      continue;
    totals.ranNs += std::strtoull(text, &rest, 10);
    totals.waitedNs += std::strtoull(rest, nullptr, 10);
  }
  return totals;
}

uint64_t Contention::lostNs(uint64_t executedNs) const {
  Totals now = totals();
  uint64_t ran = (now.ranNs - atStart_.ranNs) / units_;
  uint64_t waited = (now.waitedNs - atStart_.waitedNs) / units_;
  // Waits before the start and after the end count too, but no launch is shorter than its work.
  return ran == 0 || ran >= executedNs ? 0 : std::min(waited, executedNs - ran);
}

} // namespace clscope
