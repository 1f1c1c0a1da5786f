#pragma once

#include "protocol/messages/host.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace clscope::host {

/// Fills in the kernels that the main file creates, through the C API or the C++ bindings, with the
/// arguments that it plainly sets on each; and the strings and the count of programs.
void findKernelCalls(const clang::ASTContext& context, HostCode& code);

} // namespace clscope::host
