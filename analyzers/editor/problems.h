#pragma once

#include "analyzers/editor/places.h"

namespace clscope::editor {

/// Turns Clang's diagnostics into problems of the document.
class ProblemCollector : public clang::DiagnosticConsumer {
public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override;

  /// Set once there is a preprocessor.
  Places* places = nullptr;
  std::vector<Problem> problems;

private:
  bool keepsNotes_ = false;
};

} // namespace clscope::editor
