#include "analyzers/editor/preamble.h"

#include "analyzers/editor/indexer.h"
#include "analyzers/editor/lexing.h"
#include "analyzers/editor/problems.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace clscope::editor {
namespace {

using namespace clang;

/// Once more text than this is included, bodies are left to the slow analysis that runs behind.
constexpr size_t checkedHeaderBytes = 128 << 10;

class Builder : public PreambleCallbacks {
public:
  Builder(Preamble& preamble, Focus focus, ProblemCollector& collector)
      : preamble_(preamble), focus_(std::move(focus)), collector_(collector) {}

  void BeforeExecute(CompilerInstance& compiler) override {
    preprocessor_ = &compiler.getPreprocessor();
    collector_.places = &places_.emplace(compiler.getPreprocessor(), focus_);
    symbols_.emplace(compiler.getPreprocessor(), *places_, none_);
    adaptParser(compiler);
  }
  std::unique_ptr<PPCallbacks> createPPCallbacks() override {
    return directiveIndexer(*places_, *symbols_, preamble_.facts);
  }

  bool shouldSkipFunctionBody(Decl*) override {
    if (includedBytes_ <= checkedHeaderBytes) {
      includedBytes_ = 0;
      for (const auto& [file, contents] :
           llvm::make_range(places_->sources.fileinfo_begin(), places_->sources.fileinfo_end()))
        includedBytes_ += file.getSize();
    }
    if (!places_->isIncluded() && includedBytes_ <= checkedHeaderBytes)
      return false;
    // Clang would expand every macro on its way to the closing brace.
    if (auto* lexer = static_cast<Lexer*>(preprocessor_->getCurrentLexer()))
      if (auto close = plainEndOfBody(lexer->getBuffer(), lexer->getCurrentBufferOffset()))
        lexer->seek(*close, /*IsAtStartOfLine=*/true);
    return true;
  }

  /// No caller in C needs a body, and each parse would load all those that were kept.
  void HandleTopLevelDecl(DeclGroupRef declarations) override {
    for (Decl* declaration : declarations)
      if (auto* function = dyn_cast<FunctionDecl>(declaration);
          function && function->doesThisDeclarationHaveABody() && !places_->language.CPlusPlus) {
        function->setBody(nullptr);
        function->setHasSkippedBody();
      }
  }

  void AfterExecute(CompilerInstance& compiler) override {
    addDeclarations(*compiler.getASTContext().getTranslationUnitDecl());
    const Preprocessor& preprocessor = compiler.getPreprocessor();
    for (const auto& [name, state] : preprocessor.macros())
      if (const MacroInfo* macro = preprocessor.getMacroInfo(name))
        add(symbols_->of(name->getName(), *macro));
    collector_.places = nullptr;
  }

private:
  void addDeclarations(const DeclContext& scope) {
    for (const Decl* declaration : scope.decls()) {
      if (const auto* named = dyn_cast<NamedDecl>(declaration); named && named->getIdentifier())
        add(symbols_->of(*named));
      if (isa<EnumDecl, LinkageSpecDecl>(declaration))
        addDeclarations(*cast<DeclContext>(declaration));
    }
  }
  void add(const SharedSymbol& symbol) {
    if (preamble_.byId.emplace(symbol->id, symbol).second)
      preamble_.globals.push_back(symbol);
  }

  Preamble& preamble_;
  Focus focus_;
  ProblemCollector& collector_;
  SymbolsById none_;
  std::optional<Places> places_;
  std::optional<Symbols> symbols_;
  Preprocessor* preprocessor_ = nullptr;
  size_t includedBytes_ = 0;
};

} // namespace

Preamble::Preamble(CompilerInvocation invocation, const FileSystem& files, Focus focus,
                   std::string source)
    : text(std::move(source)) {
  focus.lead = 0;
  FrontendInputFile& input = invocation.getFrontendOpts().Inputs[0];
  input = FrontendInputFile(focus.preamblePath(), input.getKind());
  invocation.getPreprocessorOpts().WriteCommentListToPCH = false;

  ProblemCollector collector;
  auto engine = CompilerInstance::createDiagnostics(&invocation.getDiagnosticOpts(), &collector,
                                                    /*ShouldOwnClient=*/false);
  engine->setFatalsAsError(true);
  Builder builder(*this, focus, collector);
  auto buffer = llvm::MemoryBuffer::getMemBufferCopy(text + "\n");
  auto built = PrecompiledPreamble::Build(
      invocation, buffer.get(), {unsigned(buffer->getBufferSize()), true}, *engine,
      inputs.watch(files), std::make_shared<PCHContainerOperations>(), /*StoreInMemory=*/true, "",
      builder);
  if (built)
    compiled = std::move(*built);
  problems = std::move(collector.problems);
}

} // namespace clscope::editor
