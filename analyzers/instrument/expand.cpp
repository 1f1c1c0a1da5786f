#include "analyzers/instrument/expand.h"

#include "analyzers/frontend/compile.h"
#include "analyzers/frontend/diagnostics.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/TokenConcatenation.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace clscope::instrument {
namespace {

using namespace clang;

/// Leaves OpenCL's macros defined but unexpanded, except integers that #if may need.
class KeepBuiltinMacros : public PPCallbacks {
public:
  explicit KeepBuiltinMacros(Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void MacroDefined(const Token& name, const MacroDirective* directive) override {
    static const llvm::Regex fixedInteger(
        "^(__.*|cl_.*|[SU]?(CHAR|SHRT|INT|LONG)_(MAX|MIN|BIT)|.*_(DIG|EXP|RADIX))$");
    const SourceManager& sources = preprocessor_.getSourceManager();
    if (sources.isInSystemHeader(name.getLocation()) &&
        sources.getFileEntryRefForID(sources.getFileID(name.getLocation())) &&
        !fixedInteger.match(name.getIdentifierInfo()->getName()))
      const_cast<MacroInfo*>(directive->getMacroInfo())->DisableMacro();
  }

private:
  Preprocessor& preprocessor_;
};

/// The FPGA compiler's own header is not the user's to expand, but the driver needs it.
class KeepVendorInclude : public PPCallbacks {
public:
  explicit KeepVendorInclude(Expansion& expansion) : expansion_(expansion) {}

  void InclusionDirective(SourceLocation, const Token&, StringRef name, bool, CharSourceRange,
                          OptionalFileEntryRef, StringRef, StringRef, const Module*, bool,
                          SrcMgr::CharacteristicKind kind) override {
    if (kind != SrcMgr::C_User && name == "ihc_apint.h")
      expansion_.text += "\n#include \"ihc_apint.h\"\n";
  }

private:
  Expansion& expansion_;
};

class PragmaCopier : public PragmaHandler {
public:
  explicit PragmaCopier(Expansion& expansion) : expansion_(expansion) {}

  void HandlePragma(Preprocessor& preprocessor, PragmaIntroducer, Token& token) override {
    if (preprocessor.getSourceManager().isInSystemHeader(token.getLocation()))
      return;
    std::string name = preprocessor.getSpelling(token), line = "\n#pragma";
    // An extension's name is also a macro.
    for (; token.isNot(tok::eod);
         name == "OPENCL" ? preprocessor.LexUnexpandedToken(token) : preprocessor.Lex(token))
      line += " " + preprocessor.getSpelling(token);
    static const llvm::Regex ofLoops(
        "^((no)?unroll|ii|ivdep|loop_coalesce|max_(concurrency|interleaving)|"
        "speculated_iterations|disable_loop_pipelining|nofusion)$");
    if (ofLoops.match(name))
      forNextLoop += line + "\n";
    else
      expansion_.text += line + "\n";
  }

  std::string forNextLoop;

private:
  Expansion& expansion_;
};

class ExpandAction : public PreprocessorFrontendAction {
public:
  explicit ExpandAction(const std::function<void(const Expansion&)>& use) : use_(use) {}

private:
  void ExecuteAction() override {
    Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    const SourceManager& sources = preprocessor.getSourceManager();
    Expansion expansion{.sources = &sources};
    auto* pragmas = new PragmaCopier(expansion);
    preprocessor.AddPragmaHandler(pragmas);
    preprocessor.addPPCallbacks(std::make_unique<KeepBuiltinMacros>(preprocessor));
    preprocessor.addPPCallbacks(std::make_unique<KeepVendorInclude>(expansion));
    preprocessor.EnterMainSourceFile();

    TokenConcatenation joining(preprocessor);
    Token token, previous{}, beforePrevious{};
    while (preprocessor.Lex(token), token.isNot(tok::eof)) {
      if (token.isAnnotation() || sources.isInSystemHeader(token.getLocation()))
        continue;
      if (token.isAtStartOfLine())
        expansion.text += '\n';
      else if (token.hasLeadingSpace() || joining.AvoidConcat(beforePrevious, previous, token))
        expansion.text += ' ';
      if (!pragmas->forNextLoop.empty())
        expansion.loopPragmas[expansion.text.size()] = std::exchange(pragmas->forNextLoop, {});
      expansion.tokens.emplace_back(expansion.text.size(), token.getLocation());
      expansion.text += preprocessor.getSpelling(token);
      beforePrevious = std::exchange(previous, token);
    }
    expansion.text += '\n';
    use_(expansion);
  }

  const std::function<void(const Expansion&)>& use_;
};

SourceLocation tokenAt(const Expansion& expansion, unsigned offset) {
  auto after = llvm::partition_point(expansion.tokens, [&](auto& t) { return t.first <= offset; });
  return after[after == expansion.tokens.begin() ? 0 : -1].second;
}

} // namespace

Location Expansion::locate(unsigned offset) const {
  return clscope::locate(*sources, tokenAt(*this, offset));
}

std::optional<Location> Expansion::locateInMacro(unsigned offset) const {
  Location spelt = clscope::locate(*sources, sources->getSpellingLoc(tokenAt(*this, offset)));
  return spelt.file.empty() || spelt == locate(offset) ? std::nullopt : std::optional(spelt);
}

std::vector<Finding> expand(const SourceInput& input,
                            const std::function<void(const Expansion&)>& use) {
  ExpandAction action(use);
  return compile(invocationFor(input), fileSystemFor(input), action);
}

} // namespace clscope::instrument
