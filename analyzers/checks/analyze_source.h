#pragma once

#include "protocol/messages/analysis.h"

namespace clscope {

/// Runs every check on a file, and works out what its kernels cost, short of generating code.
SourceAnalysis analyzeSource(const AnalyzeSourceRequest& request);

} // namespace clscope
