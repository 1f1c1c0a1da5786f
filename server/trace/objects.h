#pragma once

#include "server/trace/log.h"

#include <boost/unordered/unordered_flat_map.hpp>

namespace clscope::trace {

/// Follows the references that the application holds, for peak memory and leaks.
class Objects {
public:
  void add(const Entry& entry);

  uint64_t peakBytes() const { return peakBytes_; }
  std::vector<Leak> leaks() const;

private:
  struct Object {
    tracer::Function createdBy{};
    int64_t references = 0;
    uint64_t bytes = 0;
  };
  struct Process {
    boost::unordered_flat_map<uint64_t, Object> objects;
    uint64_t bytes = 0;
  };

  void create(Process& process, uint64_t handle, tracer::Function by, uint64_t bytes);

  std::map<uint32_t, Process> processes_;
  uint64_t peakBytes_ = 0;
};

} // namespace clscope::trace
