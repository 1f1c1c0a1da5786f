#pragma once

#include "protocol/messages/build.h"
#include "protocol/messages/prepare.h"

namespace clscope {

/// The driver's messages, on the user's own files and lines. A failed build always gives an error.
std::vector<Finding> findingsOfBuild(const BuiltProgram& built, const PreparedSource& source);

} // namespace clscope
