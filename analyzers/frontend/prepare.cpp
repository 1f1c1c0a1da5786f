#include "analyzers/frontend/prepare.h"

#include "analyzers/frontend/channels.h"
#include "analyzers/frontend/compile.h"
#include "analyzers/frontend/diagnostics.h"
#include "analyzers/frontend/flatten.h"
#include "analyzers/frontend/fpga.h"
#include "analyzers/frontend/signature.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Support/xxhash.h>

#include <set>

namespace clscope {
namespace {

using namespace clang;

/// Notes the paths that were tried in vain, since a header created there would change the result.
class MissRecorder : public llvm::vfs::ProxyFileSystem {
public:
  MissRecorder(clscope::FileSystem files, std::vector<Dependency>& misses)
      : ProxyFileSystem(std::move(files)), misses_(misses) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const Twine& path) override {
    return noted(path, ProxyFileSystem::status(path));
  }
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const Twine& path) override {
    return noted(path, ProxyFileSystem::openFileForRead(path));
  }

private:
  template <class T> llvm::ErrorOr<T> noted(const Twine& path, llvm::ErrorOr<T> outcome) {
    if (!outcome)
      misses_.push_back({tidyPath(path.str())});
    return outcome;
  }
  std::vector<Dependency>& misses_;
};

class PrepareAction : public ASTFrontendAction {
public:
  PrepareAction(const SourceInput& input, PreparedSource& prepared)
      : input_(input), prepared_(prepared) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef) override {
    auto flattener = std::make_unique<Flattener>(compiler.getPreprocessor());
    flattener_ = flattener.get();
    compiler.getPreprocessor().addPPCallbacks(std::move(flattener));
    return std::make_unique<ASTConsumer>();
  }

  void EndSourceFileAction() override {
    flattener_->write(input_.options, prepared_);
    prepared_.kernels = signaturesOf(getCompilerInstance().getASTContext());
    prepared_.channels = channelsOf(getCompilerInstance().getASTContext());
    const SourceManager& sources = getCompilerInstance().getSourceManager();
    for (const auto& [file, contents] :
         llvm::make_range(sources.fileinfo_begin(), sources.fileinfo_end()))
      if (auto text = contents->getBufferDataIfLoaded();
          text && !file.getName().starts_with(fpgaHeaderFolder))
        prepared_.dependencies.push_back({tidyPath(file.getName()), llvm::xxh3_64bits(*text)});
  }

  const SourceInput& input_;
  PreparedSource& prepared_;
  Flattener* flattener_ = nullptr;
};

bool compilerMightDefine(StringRef name) {
  auto startsWithAny = [&](std::initializer_list<StringRef> prefixes) {
    return llvm::any_of(prefixes, [&](StringRef prefix) { return name.starts_with(prefix); });
  };
  // Extensions are known from the device's properties.
  return startsWithAny({"_", "FP_FAST_", "POCL_", "INTELFPGA_", "ALTERA_"}) &&
         !startsWithAny({"__has_", "__is_", "__opencl_c_", "__cplusplus", "__LINE__", "__FILE__",
                         "__COUNTER__"});
}

/// Looks at every condition, live or not, so that one round of questions to the driver suffices.
std::vector<std::string> undecidedMacros(const std::string& text, const Dialect& dialect) {
  LangOptions language;
  language.LineComment = true;
  Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  std::set<StringRef> tested, defined;
  StringRef directive;
  for (Token token, previous{}; !lexer.LexFromRawLexer(token); previous = token) {
    if (token.isAtStartOfLine())
      directive = "";
    if (token.isNot(tok::raw_identifier))
      continue;
    StringRef name = token.getRawIdentifier();
    if (previous.is(tok::hash) && previous.isAtStartOfLine()) {
      directive = name;
    } else if (directive == "define") {
      defined.insert(name);
      directive = "";
    } else if (directive.starts_with("if") || directive.starts_with("elif")) {
      tested.insert(name);
    }
  }
  std::vector<std::string> undecided;
  for (StringRef name : tested)
    if (compilerMightDefine(name) && !defined.contains(name) &&
        !dialect.macros.contains(name.str()))
      undecided.push_back(name.str());
  return undecided;
}

} // namespace

PreparedSource prepare(const SourceInput& input) {
  PreparedSource prepared;
  PrepareAction action(input, prepared);
  prepared.findings = compile(
      invocationFor(input),
      llvm::makeIntrusiveRefCnt<MissRecorder>(fileSystemFor(input), prepared.dependencies), action);
  prepared.undecidedMacros = undecidedMacros(prepared.text, input.dialect);
  return prepared;
}

} // namespace clscope
