#pragma once

#include "protocol/failure.h"
#include "protocol/messages/kernel.h"
#include "server/trace/log.h"

namespace clscope::trace {

[[noreturn]] inline void refuseCapture(std::string reason) {
  fail(Blame::input, "capture the launch", std::move(reason), "Capture another launch.");
}

/// Fills in the launch's `args` and `expect` from a capture in `log`, with data files in `folder`.
void writeArguments(const std::string& log, const CaptureNotes& notes, const Signature& kernel,
                    const std::string& folder, Launch& launch);

} // namespace clscope::trace
