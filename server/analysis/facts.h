#pragma once

#include "protocol/messages/analysis.h"
#include "protocol/messages/launch.h"
#include "server/commands/context.h"

namespace clscope {

/// Whether the launch says anything that analysis could use.
inline bool hasFacts(const Launch& launch) {
  return !launch.global.empty() || !launch.local.empty() || !launch.offset.empty() ||
         !launch.args.empty();
}

/// The kernel that the launch names, or the only one. Fails, listing the real ones, otherwise.
const Signature& kernelOf(const Launch& launch, const std::vector<Signature>& kernels);

/// What a resolved launch says of one of `kernels`. With no arguments, it may speak for them all.
LaunchFacts factsOf(const Launch& launch, const std::vector<Signature>& kernels);

/// The launches of the run files in the source's folder that name it, by their paths.
std::map<std::string, Launch> launchesBeside(const Context& context, const std::string& source);

} // namespace clscope
