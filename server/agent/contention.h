#pragma once

#include "server/agent/devices.h"

namespace clscope {

/// On a CPU, a busy machine can keep a driver's threads off their cores for a whole run, which
/// then looks steady and takes twice as long. The scheduler's own accounts show it.
class Contention {
public:
  /// Watches the threads that exist now, other than the calling one. On other devices, none.
  explicit Contention(const OpenDevice& device);
  Contention(const Contention&) = delete;
  ~Contention();

  void startLaunch() { atStart_ = totals(); }
  /// How much of the launch was lost to waiting for a core.
  uint64_t lostNs(uint64_t executedNs) const;

private:
  struct Totals {
    uint64_t ranNs = 0;
    uint64_t waitedNs = 0;
  };
  Totals totals() const;

  uint64_t units_;
  std::vector<int> accounts_;
  Totals atStart_;
};

} // namespace clscope
