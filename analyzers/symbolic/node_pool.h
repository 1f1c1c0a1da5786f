#pragma once

#include "analyzers/symbolic/term.h"

namespace clscope::analysis {

/// The one node that equals this, with its traits and variables filled in. For builders of terms.
Term intern(Node&& node);

} // namespace clscope::analysis
