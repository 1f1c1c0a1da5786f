#include "analyzers/instrument/probes/probes.h"

namespace clscope::instrument {
namespace {

// The layout is FaultRecord's.
constexpr auto faultCode = R"(
void _cs_record(volatile __global uint* record, uint x, uint y, uint z,
                                          uint allocation, size_t offset, uint detail, uint rival) {
  uint reach = offset >> 4 > 0xffffffffu ? 0xffffffffu : offset >> 4;
  if (reach > record[9]) atomic_max(record + 9, reach);
  if (record[0] >= _CS_COUNT_LIMIT || atomic_inc(record) != 0) return;
  record[1] = x;
  record[2] = y;
  record[3] = z;
  record[4] = allocation;
  record[5] = offset;
  record[6] = (ptrdiff_t)offset >> 16 >> 16;
  record[7] = detail;
  record[8] = rival;
}
_CS_INLINE void _cs_fault(__private _cs_State* _cs, uint site, uint fault, uint allocation,
                          size_t offset, uint detail, uint rival) {
  if (!_cs->waiting)
    _cs_record(_cs->faults + _CS_SCRATCH / 4 + 10 * (site * _CS_FAULTS + fault), get_global_id(0),
               get_global_id(1), get_global_id(2), allocation, offset, detail, rival);
}
)";

} // namespace

void addFaultRecords(Rewriter& rewriter) {
  static_assert(sizeof(FaultRecord) == 40);
  uint64_t largest = 1;
  for (const Access& access : rewriter.accesses)
    if (access.space == Space::global || !access.space)
      largest = std::max(largest, access.size);
  // The first half stays zero, for reads. Writes go to the second.
  rewriter.result.scratchBytes = 2 * llvm::alignTo(largest, 128);
  rewriter.define("SCRATCH", rewriter.result.scratchBytes);
  rewriter.define("FAULTS", faultsPerSite);
  rewriter.define("COUNT_LIMIT", FaultRecord::countLimit);
  rewriter.addHidden("__global uint*", "faults");
  // Intel's compiler for CPUs can crash on a call that it may not inline.
  rewriter.addCode((rewriter.request.isCpu ? "" : "__attribute__((noinline))") +
                   std::string(faultCode));
}

std::string faultCall(Fault fault, const std::string& allocation, const std::string& offset,
                      const std::string& detail, const std::string& rival) {
  return fmt::format("_cs_fault(_cs, site, {}, {}, {}, {}, {})", int(fault), allocation, offset,
                     detail, rival);
}

} // namespace clscope::instrument
