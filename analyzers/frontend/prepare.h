#pragma once

#include "protocol/messages/prepare.h"

namespace clscope {

/// Makes a source file ready for a driver. Compile errors do not stop it: they are findings.
PreparedSource prepare(const SourceInput& input);

} // namespace clscope
