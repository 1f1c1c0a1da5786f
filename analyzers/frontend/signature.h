#pragma once

#include "protocol/messages/kernel.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace clscope {

/// The kernels that the translation unit defines, in order.
std::vector<Signature> signaturesOf(clang::ASTContext& context);

} // namespace clscope
