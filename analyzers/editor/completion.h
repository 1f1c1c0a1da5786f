#pragma once

#include "analyzers/editor/unit.h"

namespace clscope::editor {

Completions complete(Unit& unit, uint32_t offset);

/// The few names in scope that are spelt most nearly as the one in the range.
std::vector<std::string> respell(Unit& unit, Range name);

/// The signatures of the call that the offset is in.
std::optional<CallHelp> callHelp(Unit& unit, uint32_t offset);

} // namespace clscope::editor
