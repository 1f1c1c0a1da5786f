#pragma once

#include "server/trace/log.h"

namespace clscope::trace {

/// Writes every call and command in the Trace Event Format, all or nothing.
void exportChromeTrace(const Log& log, const std::string& path, const std::stop_token& stop);

} // namespace clscope::trace
