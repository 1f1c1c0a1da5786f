#pragma once

#include "analyzers/editor/unit.h"

namespace clscope::editor {

/// What the document or its preamble declares under the name, outside functions.
std::vector<SharedSymbol> symbolsNamed(Unit& unit, llvm::StringRef name);
/// The comment at its declaration.
std::string documentationOf(Unit& unit, const Symbol& symbol);

std::optional<Hover> hover(Unit& unit, uint32_t offset);
std::optional<Target> targetAt(Unit& unit, uint32_t offset);
/// In macro bodies, inactive code and lines with errors, the name alone decides.
Uses usesOf(Unit& unit, const Target& target, const std::optional<std::string>& newName);
std::vector<uint32_t> tokensOf(Unit& unit, Range within, bool withWords);

} // namespace clscope::editor
