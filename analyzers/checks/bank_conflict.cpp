#include "analyzers/checks/hints.h"

namespace clscope::analysis {

void checkBankConflicts(const CostedKernel& costed, std::vector<Finding>& findings) {
  std::map<size_t, const AccessPattern*> worst;
  auto ways = [](const AccessPattern& pattern) {
    uint32_t count = *pattern.transactions / *pattern.idealTransactions;
    // Rows that are padded already still let a few lanes of two rows meet, which is not worth a
    // hint.
    return count == 2 && pattern.strideBytes.value_or(0) / 4 % 2 != 0 ? 1 : count;
  };
  for (const auto& [access, pattern] : costed.accesses)
    if (pattern.local && pattern.transactions &&
        ways(pattern) > (worst[access->array] ? ways(*worst[access->array]) : 1))
      worst[access->array] = &pattern;
  for (auto [array, pattern] : worst)
    if (pattern)
      findings.push_back({*pattern, "bank-conflict", Severity::hint,
                          fmt::format("this {} of `{}` has {}-way bank conflicts: a wave needs {} "
                                      "passes through the {} banks where {} would do",
                                      pattern->write ? "write" : "read", pattern->array,
                                      ways(*pattern), *pattern->transactions,
                                      *costed.profile.localBanks, *pattern->idealTransactions)});
}

} // namespace clscope::analysis
