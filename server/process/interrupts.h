#pragma once

#include <atomic>
#include <csignal>

namespace clscope {

/// While this exists, Ctrl-C does not end the process, and is left in `pending`.
class Interrupts {
public:
  Interrupts() : before_(std::signal(SIGINT, [](int signal) { pending = signal; })) {}
  Interrupts(const Interrupts&) = delete;
  ~Interrupts() { std::signal(SIGINT, before_); }

  static inline std::atomic<int> pending;

private:
  void (*before_)(int);
};

} // namespace clscope
