#pragma once

#include "protocol/messages/source.h"

#include <clang/Basic/SourceLocation.h>

#include <functional>

namespace clscope::instrument {

/// Source with its directives done and the user's macros expanded, so that all code can be edited.
/// OpenCL's own macros remain, since their values differ between drivers.
struct Expansion {
  std::string text;
  /// Pragmas such as "unroll" are taken out, and kept here by the offset of their loop.
  std::map<unsigned, std::string> loopPragmas;

  /// Where the user wrote the token at this offset: for a macro's body, where the macro is used.
  Location locate(unsigned offset) const;
  std::optional<Location> locateInMacro(unsigned offset) const;

  const clang::SourceManager* sources = nullptr;
  std::vector<std::pair<unsigned, clang::SourceLocation>> tokens;
};

/// The expansion is valid only within `use`, which must not throw. Gives the preprocessor's
/// findings.
std::vector<Finding> expand(const SourceInput& input,
                            const std::function<void(const Expansion&)>& use);

} // namespace clscope::instrument
