#pragma once

// Each probe adds its own edits and hooks, and is one file in this folder.

#include "analyzers/instrument/rewriter.h"

namespace clscope::instrument {

/// Gives the checking probes `_cs_fault`, and scratch space for the accesses that they contain.
void addFaultRecords(Rewriter& rewriter);
/// A call of `_cs_fault`, for code in which `site` is defined.
std::string faultCall(Fault fault, const std::string& allocation = "0",
                      const std::string& offset = "0", const std::string& detail = "0",
                      const std::string& rival = "0");

/// Makes pointers carry the number of their allocation, where that is not known in advance.
void addOriginTracking(Rewriter& rewriter);
/// Leaves `id` and `offset` defined in each hook, for the shadow probe.
void addBoundsProbe(Rewriter& rewriter);
void addImageProbe(Rewriter& rewriter);
/// Races, and reads of local memory that nothing has written.
void addShadowProbe(Rewriter& rewriter);
void addUnsetVariableProbe(Rewriter& rewriter);
void addDivisionProbe(Rewriter& rewriter);
void addNanProbe(Rewriter& rewriter);
/// Does asynchronous copies element by element, through the hooks.
void addCopyProbe(Rewriter& rewriter);
void addDivergenceProbe(Rewriter& rewriter);

/// Always numbers the sites and describes the work. Edits only if counts were asked for.
void addCountProbe(Rewriter& rewriter);

void addTimelineProbe(Rewriter& rewriter);
void addTraceProbe(Rewriter& rewriter);

} // namespace clscope::instrument
