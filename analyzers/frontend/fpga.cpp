#include "analyzers/frontend/fpga.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

namespace clscope {
namespace {

using namespace clang;

constexpr StringRef extensions[] = {"cl_intel_channels", "cl_altera_channels",
                                    "cl_intel_arbitrary_precision_integers",
                                    "cl_altera_arbitrary_precision_integers"};

/// A macro holds the state, since macros are kept in a precompiled preamble.
constexpr StringRef switchedOn = "__CLSCOPE_FPGA__";

constexpr auto declarations = R"(
#define cl_intel_channels 1
#define CLK_CHANNEL_MEM_FENCE 0x04
#define __fpga_reg(value) (value)
#define __builtin_fpga_reg(value) (value)
#define __pipelined_load(pointer) (*(pointer))
#define __prefetching_load(pointer) (*(pointer))
#define __burst_coalesced_load(pointer) (*(pointer))
#define __burst_coalesced_cached_load(pointer, bytes) (*(pointer))
#define __pipelined_store(pointer, value) ((void)(*(pointer) = (value)))
#define __burst_coalesced_store(pointer, value) ((void)(*(pointer) = (value)))
size_t __attribute__((overloadable, const)) get_compute_id(uint dim);
)";

std::string dialectHeader() {
  std::string text = fmt::format("#define {}\n", switchedOn.str());
  for (StringRef extension : extensions)
    text += fmt::format("#pragma OPENCL EXTENSION {} : begin\n", extension.str());
  return text + declarations;
}

std::string integersHeader() {
  std::string text = "#pragma once\n";
  for (int bits = 1; bits <= 64; ++bits)
    text += fmt::format("typedef int __attribute__((__ap_int({0}))) int{0}_t;\n"
                        "typedef uint __attribute__((__ap_int({0}))) uint{0}_t;\n",
                        bits);
  return text;
}

struct ExtensionWatcher : PPCallbacks {
  explicit ExtensionWatcher(Preprocessor& preprocessor) : preprocessor(preprocessor) {}

  void PragmaOpenCLExtension(SourceLocation place, const IdentifierInfo* name, SourceLocation,
                             unsigned) override {
    if (!llvm::is_contained(extensions, name->getName()) || readsFpgaDialect(preprocessor))
      return;
    // The parser gets the header before the pragma, and so knows the extension by then.
    if (auto header = preprocessor.getFileManager().getOptionalFileRef(
            (fpgaHeaderFolder + "/" + fpgaHeader).str(), /*OpenFile=*/true))
      preprocessor.EnterSourceFile(
          preprocessor.getSourceManager().createFileID(*header, place, SrcMgr::C_System), nullptr,
          place);
  }

  Preprocessor& preprocessor;
};

/// Code for other devices often has a variable called `channel`, so it is a keyword only where a
/// declaration can start and a type follows.
bool startsChannel(const Token& word, tok::TokenKind previous, CompilerInstance& compiler) {
  using namespace tok;
  if (!isAnnotation(previous) &&
      !llvm::is_contained({unknown, semi, l_brace, r_brace, l_paren, r_paren, comma, kw_extern,
                           kw_static, kw_typedef},
                          previous))
    return false;
  if (!readsFpgaDialect(compiler.getPreprocessor()) || !compiler.hasSema())
    return false;
  IdentifierResolver& names = compiler.getSema().IdResolver;
  if (auto named = names.begin(word.getIdentifierInfo());
      named != names.end() && isa<TypedefNameDecl>(*named))
    return false;
  const SourceManager& sources = compiler.getSourceManager();
  auto next = Lexer::findNextToken(word.getLocation(), sources, compiler.getLangOpts());
  // Inside a macro's body.
  if (!next)
    next = Lexer::findNextToken(sources.getSpellingLoc(word.getLocation()), sources,
                                compiler.getLangOpts());
  if (!next || next->isNot(raw_identifier))
    return false;
  return !next->getRawIdentifier().starts_with("__attribute") ||
         (previous != comma && previous != r_paren && previous != r_brace);
}

/// Turns the word into `__attribute__((...))`, with every token at the word's place.
void spellAsAttribute(Token& word, Preprocessor& preprocessor) {
  constexpr tok::TokenKind rest[] = {tok::l_paren, tok::l_paren, tok::identifier, tok::r_paren,
                                     tok::r_paren};
  // NOLINTNEXTLINE(*-avoid-c-arrays): the preprocessor takes ownership in this form.
  auto tokens = std::make_unique<Token[]>(std::size(rest));
  for (auto [index, kind] : llvm::enumerate(rest)) {
    Token& token = tokens[index] = word;
    token.setKind(kind);
    token.setIdentifierInfo(
        kind == tok::identifier ? preprocessor.getIdentifierInfo(channelAttribute) : nullptr);
  }
  word.setKind(tok::kw___attribute);
  preprocessor.EnterTokenStream(std::move(tokens), std::size(rest), /*DisableMacroExpansion=*/true,
                                /*IsReinject=*/true);
}

} // namespace

const std::map<std::string, std::string>& fpgaHeaders() {
  static const std::map<std::string, std::string> headers{{fpgaHeader.str(), dialectHeader()},
                                                          {"ihc_apint.h", integersHeader()}};
  return headers;
}

bool isFpga(const SourceInput& input) {
  const Dialect& dialect = input.dialect;
  return input.options.defines.contains("INTELFPGA_CL") ||
         (dialect.extensions && llvm::any_of(extensions, [&](StringRef extension) {
            return llvm::is_contained(*dialect.extensions, extension);
          }));
}

bool readsFpgaDialect(Preprocessor& preprocessor) {
  return preprocessor.isMacroDefined(switchedOn);
}

void watchForFpgaDialect(CompilerInstance& compiler, std::function<void(const Token&)> watcher) {
  Preprocessor& preprocessor = compiler.getPreprocessor();
  preprocessor.addPPCallbacks(std::make_unique<ExtensionWatcher>(preprocessor));
  for (StringRef hint : {"ivdep", "ii", "II", "loop_coalesce", "loop_fuse", "nofusion",
                         "max_concurrency", "max_interleaving", "speculated_iterations",
                         "disable_loop_pipelining", "max_reinvocation_delay"})
    preprocessor.AddPragmaHandler(new EmptyPragmaHandler(hint));
  preprocessor.setTokenWatcher([&compiler, watcher = std::move(watcher),
                                channel = preprocessor.getIdentifierInfo("channel"),
                                previous = tok::unknown](const Token& token) mutable {
    if (watcher)
      watcher(token);
    // The token is the parser's own, and this is the only hook between the two.
    if (token.is(tok::identifier) && token.getIdentifierInfo() == channel &&
        startsChannel(token, previous, compiler))
      spellAsAttribute(const_cast<Token&>(token), compiler.getPreprocessor());
    previous = token.getKind();
  });
}

} // namespace clscope
