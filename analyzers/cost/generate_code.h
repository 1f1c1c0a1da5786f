#pragma once

#include "protocol/messages/analysis.h"

namespace clscope {

/// Compiles with LLVM's back end for the profile's device, and libclc's builtins.
GeneratedCode generateCode(const GenerateCodeRequest& request);

} // namespace clscope
