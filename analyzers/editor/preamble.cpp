#include "analyzers/editor/preamble.h"

#include "analyzers/editor/indexer.h"
#include "analyzers/editor/problems.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace clscope::editor {
namespace {

using namespace clang;

/// Bodies in more header text than this are left to the slow analysis that runs behind.
constexpr size_t checkedHeaderBytes = 96 << 10;

class Builder : public PreambleCallbacks {
public:
  Builder(Preamble& preamble, Focus focus, ProblemCollector& collector)
      : preamble_(preamble), focus_(std::move(focus)), collector_(collector) {}

  void BeforeExecute(CompilerInstance& compiler) override {
    collector_.places = &places_.emplace(compiler.getPreprocessor(), focus_);
    symbols_.emplace(compiler.getPreprocessor(), *places_, none_);
  }
  std::unique_ptr<PPCallbacks> createPPCallbacks() override {
    return directiveIndexer(*places_, *symbols_, preamble_.facts);
  }

  bool shouldSkipFunctionBody(Decl* function) override {
    FileID file = places_->sources.getDecomposedExpansionLoc(function->getLocation()).first;
    auto [found, isNew] = skips_.try_emplace(file, true);
    if (size_t size = places_->sources.getFileIDSize(file);
        isNew && size <= budget_ && !places_->isIncluded()) {
      budget_ -= size;
      found->second = false;
    }
    return found->second;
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
  std::map<FileID, bool> skips_;
  size_t budget_ = checkedHeaderBytes;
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
