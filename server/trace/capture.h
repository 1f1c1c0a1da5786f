#pragma once

#include "server/commands/context.h"
#include "server/trace/log.h"

namespace clscope::trace {

/// Reads KERNEL or KERNEL:INDEX.
Capture parseCapture(const std::string& text);
std::string keyOf(const Capture& capture);

/// Turns a launch that the log holds into a run file with its data, in a new folder under `folder`.
/// Sets either `runFile` or `refused`.
void writeCapture(const Context& context, const Log& log, const std::vector<KernelSummary>& kernels,
                  const std::string& folder, Capture& capture);

} // namespace clscope::trace
