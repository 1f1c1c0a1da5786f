#include "analyzers/editor/overloads.h"

#include <clang/Sema/Lookup.h>

namespace clscope::editor {

using namespace clang;

void BuiltinOverloads::onToken(const Token& token) {
  if (!isInBody_ || token.isNot(tok::identifier))
    return;
  IdentifierInfo* name = token.getIdentifierInfo();
  if (name->getBuiltinID() || sema_.IdResolver.begin(name) != sema_.IdResolver.end())
    return;
  auto [found, isNew] = declared_.try_emplace(name);
  if (isNew) {
    LookupResult result(sema_, name, token.getLocation(), Sema::LookupOrdinaryName);
    sema_.LookupBuiltin(result);
    found->second.assign(result.begin(), result.end());
  }
  // The last one added is the first one found.
  for (NamedDecl* overload : llvm::reverse(found->second))
    sema_.IdResolver.AddDecl(inScope_.emplace_back(overload));
}

void BuiltinOverloads::leaveBody() {
  for (; !inScope_.empty(); inScope_.pop_back())
    sema_.IdResolver.RemoveDecl(inScope_.back());
  isInBody_ = false;
}

} // namespace clscope::editor
