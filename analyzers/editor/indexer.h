#pragma once

#include "analyzers/editor/symbols.h"

namespace clscope::editor {

/// Callbacks that note the document's macros, includes and inactive code in `facts`.
std::unique_ptr<clang::PPCallbacks> directiveIndexer(Places& places, Symbols& symbols,
                                                     Facts& facts);

/// Notes the names, calls and outline of a top-level declaration in `facts`.
void indexDeclaration(clang::Decl& declaration, Places& places, Symbols& symbols, Facts& facts);

} // namespace clscope::editor
