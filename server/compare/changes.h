#pragma once

#include "server/compare/saved.h"

namespace clscope {

/// Fills in what differs other than time: settings, outputs, counts by line, and findings.
void listChanges(const SavedResult& before, const SavedResult& after, CompareResult& result);

} // namespace clscope
