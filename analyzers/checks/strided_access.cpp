#include "analyzers/checks/hints.h"

namespace clscope::analysis {

/// The bytes of each stride that this access and its like, as of a record's other fields, use.
static int64_t bytesUsed(const WaveAccess& one, int64_t stride,
                         const std::vector<WaveAccess>& all) {
  std::map<int64_t, int64_t> fields;
  for (const auto& [access, pattern] : all)
    if (access->array == one.access->array && pattern.strideBytes == one.pattern.strideBytes)
      if (auto place = remainder(access->offset - one.access->offset, stride).constant())
        fields[*place] = pattern.bytes;
  int64_t total = 0;
  for (auto [place, bytes] : fields)
    total += bytes;
  return total;
}

void checkStridedAccess(const CostedKernel& costed, std::vector<Finding>& findings) {
  std::set<size_t> reported;
  for (const WaveAccess& wave : costed.accesses) {
    const AccessPattern& pattern = wave.pattern;
    int64_t stride = std::abs(pattern.strideBytes.value_or(0));
    if (pattern.local || !pattern.transactions || stride < 2 * int64_t(pattern.bytes) ||
        *pattern.transactions < 2 * *pattern.idealTransactions ||
        (stride < int64_t(costed.profile.cacheLineBytes) &&
         2 * bytesUsed(wave, stride, costed.accesses) > stride) ||
        !reported.insert(wave.access->array).second)
      continue;
    findings.push_back({pattern, "strided-access", Severity::hint,
                        fmt::format("neighbouring work-items {} `{}` {} bytes apart, so a wave "
                                    "touches {} cache lines where {} would do",
                                    pattern.write ? "write" : "read", pattern.array, stride,
                                    *pattern.transactions, *pattern.idealTransactions)});
  }
}

} // namespace clscope::analysis
