#include "analyzers/checks/hints.h"

namespace clscope::analysis {

void checkBankConflicts(const CostedKernel& costed, std::vector<Finding>& findings) {
  std::map<size_t, const AccessPattern*> worst;
  auto ways = [](const AccessPattern& pattern) {
    return *pattern.transactions / *pattern.idealTransactions;
  };
  for (const auto& [access, pattern] : costed.accesses)
    if (pattern.local && pattern.transactions &&
        ways(pattern) > (worst[access->array] ? ways(*worst[access->array]) : 1))
      worst[access->array] = &pattern;
  for (auto [array, pattern] : worst)
    if (pattern)
      findings.push_back({*pattern, "bank-conflict", Severity::hint,
                          fmt::format("this {} of `{}` is a {}-way bank conflict: a wave needs {} "
                                      "passes through the {} banks where {} would do",
                                      pattern->write ? "write" : "read", pattern->array,
                                      ways(*pattern), *pattern->transactions,
                                      *costed.profile.localBanks, *pattern->idealTransactions)});
}

} // namespace clscope::analysis
