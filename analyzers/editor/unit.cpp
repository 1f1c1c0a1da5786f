#include "analyzers/editor/unit.h"

#include "analyzers/editor/indexer.h"
#include "analyzers/editor/lexing.h"
#include "analyzers/editor/overloads.h"
#include "protocol/failure.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/CodeCompleteConsumer.h>
#include <clang/Sema/SemaConsumer.h>

namespace clscope::editor {

using namespace clang;

namespace {

/// Spelling is corrected on request, not at each keystroke. The warnings that are turned off depend
/// on all the bodies at once; the slow analysis gives them.
const std::vector<std::string> editingArguments{"-fno-spell-checking",
                                                "-ferror-limit",
                                                "0",
                                                "-Wno-undefined-internal",
                                                "-Wno-undefined-inline",
                                                "-Wno-unused-function",
                                                "-Wno-unused-const-variable",
                                                "-Wno-unused-macros",
                                                "-Wno-unneeded-internal-declaration",
                                                "-Wno-pragma-once-outside-header"};

uint64_t hashOf(const SourceInput& input, CompilerInvocation& invocation) {
  auto all = [](const auto& items) { return llvm::hash_combine_range(items.begin(), items.end()); };
  const PreprocessorOptions& preprocessor = invocation.getPreprocessorOpts();
  return llvm::hash_combine(all(preprocessor.Macros), all(preprocessor.Includes),
                            all(input.options.includes), all(input.options.options),
                            unsigned(invocation.getLangOpts().LangStd), input.dialect.addressBits);
}

std::string read(llvm::vfs::FileSystem& files, const std::string& path) {
  auto buffer = files.getBufferForFile(path);
  if (!buffer)
    fail(Blame::input, "read " + path, "cannot read " + path + ": " + buffer.getError().message(),
         "Check the path and its permissions.");
  return (*buffer)->getBuffer().str();
}

/// Calls `entered` with the #include that leads into the document.
class EntryWatcher : public PPCallbacks {
public:
  EntryWatcher(Places& places, std::function<void(SourceLocation)> entered,
               std::function<void()> left)
      : places_(places), entered_(std::move(entered)), left_(std::move(left)) {}

  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind,
                        FileID previous, SourceLocation) override {
    if (reason == LexedFileChangeReason::EnterFile && places_.isDocument(file))
      entered_(places_.sources.getIncludeLoc(file));
    else if (reason == LexedFileChangeReason::ExitFile && places_.isDocument(previous))
      left_();
  }

private:
  Places& places_;
  std::function<void(SourceLocation)> entered_;
  std::function<void()> left_;
};

class InclusionFinder : public PreprocessorFrontendAction {
public:
  explicit InclusionFinder(Focus focus) : focus_(std::move(focus)) {}
  std::optional<uint32_t> offset;

private:
  void ExecuteAction() override {
    Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    Places places(preprocessor, focus_);
    auto entered = [&](SourceLocation location) {
      for (; location.isValid() && !offset;) {
        auto [file, at] = places.sources.getDecomposedExpansionLoc(location);
        if (file == places.sources.getMainFileID())
          offset = at;
        location = places.sources.getIncludeLoc(file);
      }
    };
    preprocessor.addPPCallbacks(std::make_unique<EntryWatcher>(places, entered, [] {}));
    preprocessor.getDiagnostics().setSuppressAllDiagnostics(true);
    preprocessor.SetMacroExpansionOnlyInDirectives();
    preprocessor.EnterMainSourceFile();
    for (Token token; !offset && (preprocessor.Lex(token), token.isNot(tok::eof));) {
    }
  }
  Focus focus_;
};

} // namespace

/// One parse of the main file, after its preamble.
struct Unit::Pass : ASTFrontendAction {
  struct Consumer : SemaConsumer {
    explicit Consumer(Pass& pass) : pass(pass) {}
    void InitializeSema(Sema& sema) override { pass.overloads.emplace(sema); }
    bool shouldSkipFunctionBody(Decl* function) override {
      pass.overloads->enterBody();
      if (!pass.places->isIncluded() || pass.places->offset(function->getLocation()))
        return pass.skipper->shouldSkip(*function);
      return pass.isSkippingIncluder = !pass.unit.isFragment_;
    }
    bool HandleTopLevelDecl(DeclGroupRef group) override {
      pass.isSkippingIncluder = false;
      pass.overloads->leaveBody();
      pass.skipper->onTopLevel(group);
      for (Decl* declaration : group)
        if (pass.unit.isFragment_ || pass.places->offset(declaration->getLocation()))
          pass.declarations.push_back(declaration);
      return !pass.hasLeftDocument;
    }
    /// By default, what is loaded from the preamble would count as a top-level declaration.
    void HandleInterestingDecl(DeclGroupRef) override {}

    Pass& pass;
  };

  Pass(Unit& unit, std::optional<uint32_t> cursor) : unit(unit), cursor(cursor) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance&, StringRef) override {
    return std::make_unique<Consumer>(*this);
  }
  bool hasCodeCompletionSupport() const override { return true; }

  void ExecuteAction() override {
    Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    collector.places = &places.emplace(preprocessor, unit.focus_);
    symbols.emplace(preprocessor, *places, unit.preamble_->byId);
    skipper.emplace(preprocessor, *places, collector, unit.bodies_, cursor);
    if (!cursor)
      preprocessor.addPPCallbacks(directiveIndexer(*places, *symbols, facts));
    if (places->isIncluded())
      preprocessor.addPPCallbacks(std::make_unique<EntryWatcher>(
          *places, [this](SourceLocation) { wasInSkippedBody |= isSkippingIncluder; },
          [this] { hasLeftDocument = true; }));
    adaptParser(compiler, [this](const Token& token) {
      skipper->onToken(token);
      overloads->onToken(token);
      if (onToken)
        onToken(token);
    });
    ASTFrontendAction::ExecuteAction();
    if (onParsed)
      onParsed();
  }

  Unit& unit;
  std::optional<uint32_t> cursor;
  CompilerInstance compiler;
  ProblemCollector collector;
  std::optional<Places> places;
  std::optional<Symbols> symbols;
  std::optional<BodySkipper> skipper;
  std::optional<BuiltinOverloads> overloads;
  Facts facts;
  std::vector<Decl*> declarations;
  bool isSkippingIncluder = false, wasInSkippedBody = false, hasLeftDocument = false;
  std::function<void()> onSetUp, onParsed;
  std::function<void(const Token&)> onToken;
};

std::optional<uint32_t> Unit::offsetOfInclusion() {
  InclusionFinder finder(focus_);
  compile(std::make_shared<CompilerInvocation>(*invocation_), files_, finder);
  return finder.offset;
}

void Unit::update(SourceInput& input, const std::optional<std::string>& includer,
                  BarePreamble& bare) {
  focus_.path = input.path;
  focus_.main = input.path = includer.value_or(input.path);
  options_ = input.options;
  files_ = fileSystemFor(input);
  invocation_ = invocationFor(input, editingArguments);
  invocation_->getFrontendOpts().SkipFunctionBodies = true;
  uint64_t shared = llvm::hash_combine(hashOf(input, *invocation_), focus_.preamblePath());
  uint64_t setting = llvm::hash_combine(shared, focus_.main);
  bool isStale = std::exchange(setting_, setting) != setting || !preamble_ ||
                 !preamble_->inputs.areCurrent(*files_);

  if (std::string text = read(*files_, focus_.path); text != text_) {
    text_ = std::move(text);
    checked_.reset();
  }
  if (includer) {
    if (std::string text = read(*files_, *includer); isStale || text != includerText_) {
      includerText_ = std::move(text);
      inclusion_ = offsetOfInclusion();
      isFragment_ = false;
      checked_.reset();
    }
    if (!inclusion_) {
      // It is included only under a condition that does not hold.
      focus_.main = input.path = focus_.path;
      invocation_ = invocationFor(input, editingArguments);
      invocation_->getFrontendOpts().SkipFunctionBodies = true;
    }
  }
  bool isIncluded = focus_.main != focus_.path;
  StringRef main = isIncluded ? includerText_ : text_;
  Range leading = preambleOf(main, isIncluded ? *inclusion_ : everywhere.end);
  focus_.lead = isIncluded ? 0 : leading.begin;
  preambleEnd_ = leading.end;

  if (StringRef text = main.slice(focus_.lead, leading.end); isStale || text != preamble_->text) {
    preamble_.reset();
    if (text.empty() && bare.setting == shared && bare.preamble->inputs.areCurrent(*files_))
      preamble_ = bare.preamble;
    else
      preamble_ = std::make_shared<Preamble>(*invocation_, files_, focus_, text.str());
    if (text.empty() && !isIncluded)
      bare = {shared, preamble_};
    bodies_ = {};
    checked_.reset();
  }
  if (checked_ && !inputs_.areCurrent(*files_)) {
    bodies_ = {};
    checked_.reset();
  }
}

void Unit::run(Pass& pass) {
  if (!preamble_->compiled)
    fail(Blame::environment, "parse " + focus_.path, "Clang could not compile the file's includes",
         "Check the options for this file.");
  auto invocation = std::make_shared<CompilerInvocation>(*invocation_);
  FileSystem files = pass.cursor ? files_ : inputs_.watch(files_);
  // The source manager takes the buffer.
  auto main = llvm::MemoryBuffer::getMemBuffer(focus_.main == focus_.path ? text_ : includerText_,
                                               focus_.main);
  preamble_->compiled->AddImplicitPreamble(*invocation, files, main.release());
  PreprocessorOptions& preprocessor = invocation->getPreprocessorOpts();
  preprocessor.PrecompiledPreambleBytes = {preambleEnd_, true};
  preprocessor.AllowPCHWithCompilerErrors = true;
  preprocessor.Macros.clear();
  preprocessor.Includes.clear();

  pass.compiler.setInvocation(std::move(invocation));
  pass.compiler.createDiagnostics(&pass.collector, /*ShouldOwnClient=*/false);
  // So that a missing header does not hide all that follows it.
  pass.compiler.getDiagnostics().setFatalsAsError(true);
  pass.compiler.createFileManager(std::move(files));
  if (pass.onSetUp)
    pass.onSetUp();
  pass.compiler.ExecuteAction(pass);
}

Effort Unit::check(llvm::function_ref<void(const Checked&)> report) {
  if (checked_) {
    if (report)
      report(*checked_);
    return {};
  }
  Pass pass(*this, std::nullopt);
  pass.onParsed = [&] {
    if (pass.wasInSkippedBody)
      return;
    Checked& checked = checked_.emplace(std::move(pass.collector.problems));
    auto& problems = checked.problems;
    for (const Problem& problem : preamble_->problems)
      problems.push_back(shifted(problem, problem.end ? focus_.lead : 0));
    for (const PlacedBody& placed : pass.skipper->skipped)
      for (const Problem& problem : placed.body->problems)
        problems.push_back(shifted(problem, placed.shift()));
    auto key = [](const Problem& problem) {
      uint32_t inHeader = problem.included ? problem.notes[0].begin : 0;
      return std::tuple(problem.begin, inHeader, std::string_view(problem.message));
    };
    std::ranges::sort(problems, {}, key);
    problems.erase(std::ranges::unique(problems, {}, key).begin(), problems.end());
    preamble_->inputs.list(checked.dependencies);
    inputs_.list(checked.dependencies);
    if (focus_.main != focus_.path)
      checked.dependencies.push_back(focus_.main);
    if (report)
      report(checked);

    for (Decl* declaration : pass.declarations)
      indexDeclaration(*declaration, *pass.places, *pass.symbols, pass.facts);
    pass.facts.sort();
    pass.skipper->finish(pass.facts);
    facts_ = std::move(pass.facts);
    skipped_ = pass.skipper->skipped;
  };
  run(pass);
  if (pass.wasInSkippedBody) {
    isFragment_ = true;
    return check(report);
  }
  if (!checked_)
    fail(Blame::environment, "parse " + focus_.path,
         pass.collector.problems.empty() ? "Clang could not start"
                                         : pass.collector.problems[0].message,
         "Check the options for this file.");
  return {pass.skipper->parsed, uint32_t(pass.skipper->skipped.size())};
}

const Checked& Unit::checked() {
  check();
  return *checked_;
}

const Facts& Unit::facts() {
  check();
  if (!skipped_)
    return facts_;
  for (const PlacedBody& placed : *skipped_) {
    auto entry = std::ranges::upper_bound(facts_.outline, placed.name, {}, &Range::begin);
    if (entry != facts_.outline.begin())
      std::prev(entry)->end = placed.open + placed.body->length + 1;
  }
  for (const PlacedBody& placed : *skipped_)
    facts_.add(placed.body->facts, placed.shift());
  facts_.add(preamble_->facts, focus_.lead);
  facts_.sort();
  skipped_.reset();
  return facts_;
}

void Unit::complete(uint32_t offset,
                    llvm::function_ref<CodeCompleteConsumer*(std::function<Symbols&()>)> make) {
  Pass pass(*this, offset);
  pass.onSetUp = [&] {
    // Clang takes a column past the end of its line, so there is no need to count lines.
    auto& at = pass.compiler.getFrontendOpts().CodeCompletionAt;
    at.FileName = focus_.path;
    at.Line = 1;
    at.Column = offset + 1;
    pass.compiler.setCodeCompletionConsumer(make([&]() -> Symbols& { return *pass.symbols; }));
  };
  run(pass);
}

std::string Unit::expansionAt(uint32_t offset) {
  constexpr size_t longest = 2000;
  std::string expansion;
  Pass pass(*this, offset);
  pass.onToken = [&](const Token& token) {
    SourceLocation location = token.getLocation();
    if (!location.isMacroID() || token.isAnnotation() || expansion.size() > longest ||
        pass.places->offset(pass.places->sources.getExpansionLoc(location)) != offset)
      return;
    if (StringRef(expansion).ends_with(";"))
      expansion += '\n';
    else if (token.hasLeadingSpace() && !expansion.empty())
      expansion += ' ';
    expansion += pass.compiler.getPreprocessor().getSpelling(token);
  };
  run(pass);
  return expansion.size() > longest ? expansion + " ..." : expansion;
}

std::vector<Problem> checkThoroughly(const SourceInput& input) {
  struct Action : SyntaxOnlyAction {
    void ExecuteAction() override {
      Places places(getCompilerInstance().getPreprocessor(), focus);
      collector.places = &places;
      adaptParser(getCompilerInstance());
      SyntaxOnlyAction::ExecuteAction();
      collector.places = nullptr;
    }
    Focus focus;
    ProblemCollector collector;
  } action;
  action.focus = {input.path, input.path};
  CompilerInstance compiler;
  compiler.setInvocation(invocationFor(input, {"-Wno-pragma-once-outside-header"}));
  compiler.createDiagnostics(&action.collector, /*ShouldOwnClient=*/false);
  compiler.createFileManager(fileSystemFor(input));
  compiler.ExecuteAction(action);
  return std::move(action.collector.problems);
}

} // namespace clscope::editor
