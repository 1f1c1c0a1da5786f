#pragma once

#include "analyzers/editor/bodies.h"
#include "analyzers/editor/preamble.h"

namespace clang {
class CodeCompleteConsumer;
}

namespace clscope::editor {

/// The last preamble built for a file that includes nothing. Files with the same options share it.
struct BarePreamble {
  uint64_t setting = 0;
  std::shared_ptr<Preamble> preamble;
};

/// One document, kept ready for questions. Valid from one update() until the unsaved text changes.
class Unit {
public:
  /// Looks at the disk and at the unsaved text, and forgets what no longer holds.
  void update(SourceInput& input, const std::optional<std::string>& includer, BarePreamble& bare);

  /// Parses the document if it changed. Calls `report` as soon as the problems are known.
  Effort check(llvm::function_ref<void(const Checked&)> report = nullptr);
  /// Each of these checks first.
  const Facts& facts();
  const Checked& checked();

  /// Parses just enough to hand what is possible at the offset to the consumer that `make` gives.
  void complete(uint32_t offset,
                llvm::function_ref<clang::CodeCompleteConsumer*(std::function<Symbols&()>)> make);
  /// The tokens that the macro used at the offset turns into.
  std::string expansionAt(uint32_t offset);

  const std::string& path() const { return focus_.path; }
  llvm::StringRef text() const { return text_; }
  const CompileOptions& options() const { return options_; }
  const std::vector<SharedSymbol>& globals() const { return preamble_->globals; }
  llvm::vfs::FileSystem& files() const { return *files_; }

private:
  struct Pass;
  std::optional<uint32_t> offsetOfInclusion();
  void run(Pass& pass);

  Focus focus_;
  CompileOptions options_;
  FileSystem files_;
  std::shared_ptr<clang::CompilerInvocation> invocation_;
  /// Of all that the invocation was made from.
  uint64_t setting_ = 0;
  std::string text_;
  /// Of the file that is parsed in the document's place, if one is.
  std::string includerText_;
  std::optional<uint32_t> inclusion_;
  /// Whether the document is included from within a function, whose body is then needed.
  bool isFragment_ = false;

  std::shared_ptr<Preamble> preamble_;
  uint32_t preambleEnd_ = 0;
  BodyCache bodies_;
  Inputs inputs_;
  std::optional<Checked> checked_;
  /// Until facts() adds them, those of the preamble and of skipped bodies are missing.
  Facts facts_;
  std::optional<std::vector<PlacedBody>> skipped_;
};

/// The errors in all of the input's included files, and the warnings that take a whole parse.
std::vector<Problem> checkThoroughly(const SourceInput& input);

} // namespace clscope::editor
