#pragma once

#include "protocol/messages/compare.h"

namespace clscope {

/// What results of any command have that can be compared.
struct SavedResult : CommandResult {
  std::optional<Device> device;
  Location definition;
  std::optional<Launch> launch;
  std::optional<Timing> time;
  std::vector<Output> outputs;
  std::vector<std::string> caveats;
  Json totals;
  Json lines;
};
CLSCOPE_FIELDS_WITH_BASE(SavedResult, CommandResult, device, definition, launch, time, outputs,
                         caveats, totals, lines)

/// One side of a comparison: one run, or several of the same thing.
struct SavedRuns {
  std::string name;
  /// Never empty.
  std::vector<SavedResult> runs;
};

/// `given` is a result, the path of a file or a folder, or a list of those.
SavedRuns loadRuns(const Json& given, const std::string& side);

} // namespace clscope
