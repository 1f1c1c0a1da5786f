#pragma once

#include "protocol/messages/instrument.h"

namespace clscope {

/// OpenCL C that defines `_cs_now`, a time that all units share; `_cs_ticks`, a fine clock for
/// short intervals; and `_cs_unit`, the compute unit that runs the caller, or else ~0.
constexpr const char* clockCode(DeviceClock clock) {
  switch (clock) {
  case DeviceClock::ptx:
    return R"(
ulong _cs_now(void) { ulong t; __asm__ volatile("mov.u64 %0, %%globaltimer;" : "=l"(t) :: "memory"); return t; }
uint _cs_ticks(void) { uint t; __asm__ volatile("mov.u32 %0, %%clock;" : "=r"(t) :: "memory"); return t; }
uint _cs_unit(void) { uint unit; __asm__ volatile("mov.u32 %0, %%smid;" : "=r"(unit)); return unit; }
)";
  case DeviceClock::x86:
    // Linux keeps the core's number in the low bits of what rdtscp returns in ecx. These are
    // builtins because inline assembly aborts PoCL 6.0.
    return R"(
#define _CS_RDTSCP uint core; ulong t = __builtin_ia32_rdtscp(&core); __builtin_ia32_lfence()
ulong _cs_now(void) { _CS_RDTSCP; return t; }
uint _cs_ticks(void) { _CS_RDTSCP; return t; }
uint _cs_unit(void) { _CS_RDTSCP; return core & 0xfff; }
)";
  case DeviceClock::khr:
    // Drivers declare it only under OpenCL C 3.0.
    return R"(
#if __OPENCL_C_VERSION__ < 300
ulong __attribute__((overloadable)) clock_read_device(void);
#endif
ulong _cs_now(void) { return clock_read_device(); }
uint _cs_ticks(void) { return clock_read_device(); }
uint _cs_unit(void) { return ~0u; }
)";
  default:
    return R"(
uint _cs_ticks(void) { return 0; }
uint _cs_unit(void) { return ~0u; }
)";
  }
}

} // namespace clscope
