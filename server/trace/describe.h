#pragma once

// The words for a call or a command, shared by the summary, the timeline and the export.

#include "server/trace/log.h"

namespace clscope::trace {

/// What a command is called: its kernel, or such as "ReadBuffer".
std::string_view nameOfCommand(const Log& log, const tracer::CommandRecord& command);

Activity activityOf(const Entry& call);
Activity activityOf(const Execution& command);

/// Its sizes or its bytes, if it has any.
std::optional<std::string> detailOf(const tracer::CommandRecord& command);

} // namespace clscope::trace
