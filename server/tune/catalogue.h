#pragma once

#include "server/tune/space.h"

namespace clscope::tuning {

/// The variants of a small kernel, as one program. PoCL spends most of a build on its own headers,
/// and generates a kernel's code only when it is launched, so this halves the cost of a variant.
struct Catalogue {
  std::shared_ptr<const ProgramText> program;
  /// The kernel's name in it, by the hash of the variant's own program. Empty where it would not
  /// pay, or if renaming cannot keep the variants apart.
  std::map<std::string, std::string> kernels;
};

/// Builds it on the reference's agent.
Catalogue catalogueOf(const Space& space, Plan& reference);

std::shared_ptr<const Program> programOf(Session& session,
                                         const std::shared_ptr<const Program>& reference,
                                         const Variant& variant);

} // namespace clscope::tuning
