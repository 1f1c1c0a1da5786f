#pragma once

#include "server/trace/log.h"

namespace clscope::trace {

/// All of a result that the log alone can give.
TraceResult summarise(const Log& log, const std::stop_token& stop);

} // namespace clscope::trace
