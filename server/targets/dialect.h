#pragma once

#include "server/targets/session.h"

namespace clscope {

/// What the device's properties say of its compiler.
Dialect dialectOf(const Device& device);

/// Asks the device's compiler how it defines the macros, by running a kernel that spells them out.
void askMacros(Session& session, const CompileOptions& options,
               const std::vector<std::string>& names, Dialect& dialect);

inline bool isPocl(const Device& device) {
  return device.platform == "Portable Computing Language";
}

} // namespace clscope
