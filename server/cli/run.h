#pragma once

#include "protocol/messages/run.h"
#include "server/cli/terminal.h"

namespace clscope {

/// The kernel, the device, the sizes, and what was assumed.
void printPlan(const PlanResult& result, Terminal& terminal);
void printOutputs(const std::vector<Output>& outputs, Terminal& terminal);
/// What the kernel printed, its time and its outputs.
void printMeasurements(const RunResult& result, Terminal& terminal);

} // namespace clscope
