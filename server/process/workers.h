#pragma once

#include "server/process/parallel.h"
#include "server/process/pool.h"

namespace clscope {

/// The processes that run Clang, LLVM and the solver. Thread-safe.
class Workers {
public:
  static std::unique_ptr<Peer> start() {
    return std::make_unique<Peer>("Clang", std::vector{companionPath("clscope-worker")});
  }

  template <class Request> Request::Result call(const Request& request, const Call& call) {
    return pool_.lease(call.stop, start)->call(request, call);
  }

  /// Starts one without waiting for it, so that loading Clang overlaps other work.
  void warmUp(const std::stop_token& stop) { pool_.lease(stop, start); }

  /// Gives their memory back, at the cost of a new start for the next request.
  void endIdle() { pool_.endIdle(); }

private:
  // One more than there are cores, so that a batch of files cannot starve a single request.
  Pool<Peer> pool_{coreCount() + 1};
};

} // namespace clscope
