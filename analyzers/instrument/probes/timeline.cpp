// When and where each thread starts and ends. A thread is a warp on a GPU, and a work-group on a
// CPU. With no clock, tickets from one counter still put the starts and ends in order.

#include "analyzers/instrument/probes/probes.h"
#include "protocol/clock_code.h"

namespace clscope::instrument {
namespace {

// The layout is ThreadRecord's. The first record holds the ticket counter.
constexpr auto timelineCode = R"(
_CS_INLINE void _cs_stamp(__private _cs_State* _cs, uint end, uint steps) {
  // A CPU runs a group's work-items in order, so the last one ends the group.
  uint stamper = end && _CS_IS_CPU ? _cs_items() - 1 : 0, rank = _cs_rank();
  size_t group = _cs_group();
  if (rank % _CS_THREAD_SIZE != stamper || rank / _CS_THREAD_SIZE >= _CS_THREADS_PER_GROUP || group % _CS_THREAD_STRIDE)
    return;
  __global uint* record =
      _cs->threads + 6 * (1 + group / _CS_THREAD_STRIDE * _CS_THREADS_PER_GROUP + rank / _CS_THREAD_SIZE);
#if _CS_HAS_CLOCK
  ulong now = _cs_now();
  vstore2((uint2)(now, now >> 32), end, record);
#else
  record[2 * end] = atomic_inc(_cs->threads) + 1;
#endif
  if (end) vstore2((uint2)(_cs_unit(), steps), 2, record);
}
)";

} // namespace

void addTimelineProbe(Rewriter& rewriter) {
  static_assert(sizeof(ThreadRecord) == 24);
  const InstrumentRequest& request = rewriter.request;
  rewriter.define("IS_CPU", request.isCpu);
  rewriter.define("HAS_CLOCK", request.clock != DeviceClock::none);
  rewriter.define("THREAD_SIZE", request.threads.size);
  rewriter.define("THREADS_PER_GROUP", request.threads.perGroup);
  rewriter.define("THREAD_STRIDE", request.threads.groupStride);
  rewriter.addHidden("__global uint*", "threads");
  rewriter.addCode(clockCode(request.clock));
  rewriter.addCode(timelineCode);
  std::string steps = "1";
  for (uint32_t i = 0; i < rewriter.result.counters && request.has(Probe::counts); ++i)
    steps += fmt::format(" + _cs->n{}", i);
  rewriter.atStart(rewriter.kernel.entry, "_cs_stamp(_cs, 0, 0);");
  // Ahead of the flush of the counts, which is not the kernel's own time.
  rewriter.exitCode.insert(0, fmt::format("_cs_stamp(_cs, 1, {});\n", steps));
  // PoCL compiles code wrongly if work-items may have passed different numbers of barriers on their
  // way to it, unless one more comes first.
  const Kernel& kernel = rewriter.kernel;
  if (request.serialGroups && rewriter.uniformBarriers &&
      kernel.synchronizes(kernel.entry->getBody()))
    rewriter.exitCode.insert(0, "_cs_sync();\n");
}

} // namespace clscope::instrument
