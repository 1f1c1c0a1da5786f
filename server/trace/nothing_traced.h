#pragma once

#include "server/trace/folder.h"

namespace clscope::trace {

std::string whyNothingWasTraced(const std::string& log, const RunInfo& run, bool live);

} // namespace clscope::trace
