#include "analyzers/checks/hints.h"

namespace clscope::analysis {

/// Compilers pick from an array this small with selects, and unroll loops this short.
static constexpr uint64_t smallBytes = 32;
static constexpr int64_t shortLoop = 64;

void checkPrivateArrays(const CostedKernel& costed, std::vector<Finding>& findings) {
  std::set<size_t> reported;
  for (const Access& access : costed.behaviour.accesses) {
    const Array& array = costed.behaviour.arrays[access.array];
    if (array.memory != Memory::private_ || array.steps.empty() || array.bytes <= smallBytes)
      continue;
    bool isDynamic = access.offset.has(~unsigned(onCounter)) ||
                     llvm::any_of(access.offset->variables, [](const Node* counter) {
                       return counter->range.high > shortLoop;
                     });
    if (isDynamic && reported.insert(access.array).second)
      findings.push_back(
          {locationOf(*access.instruction), "private-array", Severity::hint,
           fmt::format("`{}` has an index that is not known when compiling, so its {} bytes for "
                       "each work-item are likely to spill from registers to memory",
                       array.name, *array.bytes)});
  }
}

} // namespace clscope::analysis
