#pragma once

#include "analyzers/instrument/kernel.h"

namespace clscope::instrument {

/// "__global" and so on. Empty for the generic address space.
const char* spell(std::optional<Space> space);

/// The type without its qualifiers, in words that no typedef or scope can change, except for a
/// struct's name. Empty if it has no name.
std::string spell(QualType type);

/// A pointer to `pointee` in `space`, keeping const and volatile.
std::string spellPointer(QualType pointee, std::optional<Space> space);

} // namespace clscope::instrument
