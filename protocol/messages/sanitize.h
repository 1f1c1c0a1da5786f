#pragma once

#include "protocol/messages/run.h"

namespace clscope {

struct SanitizeResult : PlanResult {
  /// All the time spent checking, compilation aside.
  uint64_t checkedNs = 0;
  /// The part of it in which instrumented kernels ran.
  uint64_t deviceNs = 0;
  uint32_t passes = 0;
  uint64_t shadowBytes = 0;
  /// The rules that were checked, and the places where they could not be.
  std::vector<std::string> checked;
  std::vector<Note> unchecked;
  std::vector<Output> outputs;
  std::string printed;
};
CLSCOPE_FIELDS_WITH_BASE(SanitizeResult, PlanResult, checkedNs, deviceNs, passes, shadowBytes,
                         checked, unchecked, outputs, printed)

struct SanitizeRequest : Launch {
  static constexpr auto method = "opencl/sanitize";
  using Result = SanitizeResult;
  std::optional<bool> nan;
  std::optional<bool> boundsOnly;
  std::optional<uint64_t> shadowLimit;

  static constexpr FieldHelp help[] = {
      {"nan", "Also find the lines that make a NaN or an infinity from finite values."},
      {"boundsOnly", "Skip the checks that need shadow memory."},
      {"shadowLimit", "The most bytes of shadow memory to use. Less takes more passes."}};
};
CLSCOPE_FIELDS_WITH_BASE(SanitizeRequest, Launch, nan, boundsOnly, shadowLimit)

} // namespace clscope
