#pragma once

#include "server/workspace/project.h"

namespace clscope {

/// Applies the project's levels, and comments such as `// clscope-ignore data-race`. Leaves the
/// findings sorted and without repeats. Fails if the project sets a rule that does not exist.
void applyRules(std::vector<Finding>& findings, const ResolvedSettings& settings,
                const SourceInput& input);

} // namespace clscope
