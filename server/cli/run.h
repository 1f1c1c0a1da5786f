#pragma once

#include "protocol/messages/run.h"
#include "server/cli/terminal.h"

namespace clscope {

/// The kernel, the device, the sizes, and what was assumed.
void printPlan(const PlanResult& result, Terminal& terminal);
void printOutputs(const std::vector<Output>& outputs, Terminal& terminal);
void printRun(const RunResult& result, Terminal& terminal);

} // namespace clscope
