#pragma once

#include "server/compare/saved.h"

namespace clscope {

/// Fills in the sides' times, the speed-up, and the sentences about them. Both sides were timed.
void compareTimes(const SavedRuns& before, const SavedRuns& after, CompareResult& result);

} // namespace clscope
