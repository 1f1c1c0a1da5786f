#pragma once

#include "protocol/messages/channel.h"
#include "protocol/messages/kernel.h"
#include "protocol/messages/source.h"

namespace clscope {

/// A file that compilation read, or looked for in vain.
struct Dependency {
  std::string path;
  /// XXH3 of the contents. Unset if there was no such file.
  std::optional<uint64_t> hash;
};
CLSCOPE_FIELDS(Dependency, path, hash)

/// From `line` of a prepared text onwards, lines are those from `origin` onwards.
struct LineOrigin {
  uint32_t line = 1;
  Location origin;
};
CLSCOPE_FIELDS(LineOrigin, line, origin)

/// One text for a driver, with macros from the options and included files written into it. So it
/// builds the same on any machine, from unsaved text too, and no driver's cache can go stale.
struct PreparedSource {
  std::string text;
  std::vector<LineOrigin> lines;
  std::vector<Signature> kernels;
  std::vector<Dependency> dependencies;
  /// Macros that the source tests, that a compiler might predefine and that the dialect lacks.
  std::vector<std::string> undecidedMacros;
  /// Clang's opinion. The driver's is the one that counts.
  std::vector<Finding> findings;
  std::vector<FpgaChannel> channels;
};
CLSCOPE_FIELDS(PreparedSource, text, lines, kernels, dependencies, undecidedMacros, findings,
               channels)

struct PrepareRequest : SourceInput {
  static constexpr auto method = "prepare";
  using Result = PreparedSource;
};
CLSCOPE_FIELDS_WITH_BASE(PrepareRequest, SourceInput)

} // namespace clscope
