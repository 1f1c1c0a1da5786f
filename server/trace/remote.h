#pragma once

#include "protocol/messages/trace.h"
#include "server/trace/application.h"

namespace clscope::trace {

/// Runs the application on the request's target, and keeps `log` a copy of the log there. As on
/// this machine, Ctrl-C, cancellation and the time-out end the application, and are no failure.
Ending recordRemotely(const Context& context, const TraceRequest& request, const std::string& log);

} // namespace clscope::trace
