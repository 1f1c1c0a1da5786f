#pragma once

#include "protocol/messages/finding.h"

namespace clscope {

/// What every command's result starts with, so that a saved one explains itself.
struct CommandResult {
  uint32_t format = 1;
  /// The request that gave it, such as "opencl/run".
  std::string method;
  std::vector<Finding> findings;
};
CLSCOPE_FIELDS(CommandResult, format, method, findings)

} // namespace clscope
