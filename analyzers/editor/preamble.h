#pragma once

#include "analyzers/editor/inputs.h"
#include "analyzers/editor/symbols.h"

#include <clang/Frontend/PrecompiledPreamble.h>

namespace clscope::editor {

/// OpenCL's own header, the preludes and a file's leading includes, compiled once. Offsets in the
/// document count from the start of the preamble's text.
struct Preamble {
  Preamble(clang::CompilerInvocation invocation, const FileSystem& files, Focus focus,
           std::string text);

  std::string text;
  /// Unset if Clang could not build it.
  std::optional<clang::PrecompiledPreamble> compiled;
  Inputs inputs;
  std::vector<Problem> problems;
  Facts facts;
  /// The declarations at file scope and the macros.
  std::vector<SharedSymbol> globals;
  SymbolsById byId;
};

} // namespace clscope::editor
