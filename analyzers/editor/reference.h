#pragma once

#include "protocol/messages/editor.h"

#include <llvm/ADT/StringRef.h>

namespace clscope::editor {

/// A word of the language itself.
struct Builtin {
  /// A `contextual` word is a keyword only in some dialect, and elsewhere an ordinary name.
  enum class Sort {
    function,
    keyword,
    type,
    constant,
    contextual,
    attribute,
    extension,
    loopHint,
    directive
  };

  std::string name;
  Sort sort = Sort::function;
  /// Its signatures, or for other words, how it is written.
  std::vector<std::string> forms;
  llvm::StringRef summary;
  /// The version or extension without which it does not exist. Empty for OpenCL C 1.0.
  llvm::StringRef needs;
  /// What placeholders such as gentype stand for in its family.
  llvm::StringRef placeholders;
  /// One of many variations of a name, such as convert_int4_sat_rte.
  bool isVariation = false;

  /// From the first form with that many.
  std::vector<llvm::StringRef> parameterNames(size_t count) const;
  std::string documentation() const;
};

const std::vector<Builtin>& builtins();
const Builtin* findBuiltin(llvm::StringRef name);

/// Where each parameter is in a signature.
std::vector<Range> parametersIn(llvm::StringRef signature);

/// The text that all of the above comes from. reference_text.cpp describes its form.
extern const char* const referenceText;

} // namespace clscope::editor
