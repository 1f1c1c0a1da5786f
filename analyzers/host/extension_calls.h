#pragma once

#include "protocol/messages/finding.h"

#include <clang/Lex/Token.h>

namespace clang {
class ASTContext;
} // namespace clang

namespace clscope::host {

/// Finds direct calls of extension functions, which the OpenCL library need not export. It follows
/// tokens, since in C++ a call of an undeclared function leaves no trace in the tree.
class ExtensionCalls {
public:
  /// To be read after the file, so that a fix knows the types of what the file did not declare.
  static const char* const prototypes;

  void onToken(const clang::Token& token);
  /// If `lacksHeaders`, one of those may declare a pointer of the function's name.
  std::vector<Finding> findings(clang::ASTContext& context, bool lacksHeaders) const;

private:
  clang::Token last_{}, beforeLast_{};
  std::map<std::string, std::vector<clang::SourceLocation>> calls_;
};

} // namespace clscope::host
