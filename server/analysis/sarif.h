#pragma once

#include "protocol/messages/finding.h"

namespace clscope {

/// A SARIF 2.1.0 log. Paths inside the working folder are relative to it.
std::string sarifOf(const std::vector<Finding>& findings);

} // namespace clscope
