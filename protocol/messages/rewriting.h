#pragma once

#include "protocol/messages/run.h"

namespace clscope {

/// The sources that `sanitize` and `profile` would give the driver for a launch.
struct RewritingResult : PlanResult {
  std::string checking;
  std::string counting;
  std::string tracing;
};
CLSCOPE_FIELDS_WITH_BASE(RewritingResult, PlanResult, checking, counting, tracing)

/// Builds them, and launches nothing.
struct RewritingRequest : Launch {
  static constexpr auto method = "opencl/instrument";
  using Result = RewritingResult;
};
CLSCOPE_FIELDS_WITH_BASE(RewritingRequest, Launch)

} // namespace clscope
