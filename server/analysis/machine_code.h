#pragma once

#include "protocol/messages/analysis.h"
#include "server/commands/context.h"
#include "server/process/peer.h"

namespace clscope {

/// Gives each kernel the registers, and if wanted the assembly, of real code for the profile's
/// device, and then its occupancy. What cannot be had is explained in the kernel's `missing`.
void addMachineCode(const Context& context, const GenerateCodeRequest& request, const Call& call,
                    bool wantsAssembly, SourceAnalysis& analysis);

} // namespace clscope
