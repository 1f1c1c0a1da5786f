#pragma once

#include "server/workspace/config.h"

namespace clscope {

/// Applies the project's levels, and comments such as `// clscope-ignore data-race`. Leaves the
/// findings sorted and without repeats.
void applyRules(std::vector<Finding>& findings, const std::map<std::string, RuleLevel>& levels,
                const SourceInput& input);

/// A SARIF 2.1.0 log. Paths inside the working folder are relative to it.
std::string sarifOf(const std::vector<Finding>& findings);

} // namespace clscope
