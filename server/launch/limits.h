#pragma once

#include "server/launch/arguments.h"

namespace clscope {

/// These refuse, by name, what a driver would answer with a bare code or with a crash.
void checkRanges(const Launch& launch);
void checkWorkGroup(const Launch& launch, const Signature& kernel, const Device& device,
                    const BuiltKernel& built, const std::optional<std::string>& standard);
void checkMemory(const std::vector<Argument>& arguments, const Device& device,
                 const BuiltKernel& built);

} // namespace clscope
