#pragma once

#include "protocol/messages/run.h"
#include "server/cli/terminal.h"

namespace clscope {

/// `origin` says where the figures beneath it came from.
void printHeading(const char* title, const std::string& origin, Terminal& terminal);
/// For a table's cell.
std::string placeOf(const std::string& file, uint32_t line);
std::string shortened(const std::string& text);

/// The kernel, the device, the sizes, and what was assumed.
void printPlan(const PlanResult& result, Terminal& terminal);
void printOutputs(const std::vector<Output>& outputs, Terminal& terminal);
/// What the kernel printed, its time and its outputs.
void printMeasurements(const RunResult& result, Terminal& terminal);

} // namespace clscope
