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

/// Follows the preprocessor, and respells the dialect's words in terms that the parser knows.
class Respeller : public PPCallbacks {
public:
  Respeller(CompilerInstance& compiler, std::function<void(const Token&)> watcher)
      : compiler_(compiler), preprocessor_(compiler.getPreprocessor()),
        sources_(compiler.getSourceManager()), watcher_(std::move(watcher)) {}

  void PragmaOpenCLExtension(SourceLocation place, const IdentifierInfo* name, SourceLocation,
                             unsigned) override {
    if (!llvm::is_contained(extensions, name->getName()) || readsFpgaDialect(preprocessor_))
      return;
    // The parser gets the header before the pragma, and so knows the extension by then.
    if (auto header = preprocessor_.getFileManager().getOptionalFileRef(
            (fpgaHeaderFolder + "/" + fpgaHeader).str(), /*OpenFile=*/true))
      preprocessor_.EnterSourceFile(sources_.createFileID(*header, place, SrcMgr::C_System),
                                    nullptr, place);
  }

  /// Altera's compiler let a semicolon end this pragma. Clang would ignore the whole of it.
  void PragmaDirective(SourceLocation place, PragmaIntroducerKind) override {
    const char* start = sources_.getCharacterData(place);
    StringRef line(start, std::strcspn(start, "/\r\n"));
    if (line.contains("cl_altera_channels") && line.rtrim().ends_with(";"))
      preprocessor_.setPreprocessToken(seeksSemicolon_ = true);
  }

  /// The token is the parser's own, so a change to it is what the parser reads.
  void onToken(Token& token) {
    if (seeksSemicolon_) {
      preprocessor_.setPreprocessToken(seeksSemicolon_ = !token.isOneOf(tok::semi, tok::eod));
      if (token.is(tok::semi))
        preprocessor_.Lex(token);
      return;
    }
    if (watcher_)
      watcher_(token);
    const IdentifierInfo* name = token.is(tok::identifier) ? token.getIdentifierInfo() : nullptr;
    if (name == channel_ && startsChannel(token))
      respell(token, tok::kw___attribute,
              {like(token, tok::l_paren), like(token, tok::l_paren),
               like(token, tok::identifier, preprocessor_.getIdentifierInfo(channelAttribute)),
               like(token, tok::r_paren), like(token, tok::r_paren)});
    else if ((name == signed_ || name == unsigned_) && !meaningOf(token) &&
             after(token).is(tok::less))
      respellInteger(token);
    previous_ = token.getKind();
  }

private:
  const NamedDecl* meaningOf(const Token& word) const {
    IdentifierResolver& names = compiler_.getSema().IdResolver;
    auto found = names.begin(word.getIdentifierInfo());
    return found == names.end() ? nullptr : *found;
  }

  /// The next token as it is written. An unknown one if the dialect is off.
  Token after(const Token& word) const {
    auto next = [&](SourceLocation place) {
      return Lexer::findNextToken(place, sources_, compiler_.getLangOpts());
    };
    if (!readsFpgaDialect(preprocessor_))
      return {};
    auto found = next(word.getLocation());
    // There is none inside a macro's body.
    return found ? *found : next(sources_.getSpellingLoc(word.getLocation())).value_or(Token());
  }

  /// Code for other devices often has a variable called `channel`, so it is a keyword only where a
  /// declaration can start and a type follows.
  bool startsChannel(const Token& word) const {
    using namespace tok;
    bool mayNameVariable = previous_ == comma || previous_ == r_paren || previous_ == r_brace;
    if (!mayNameVariable && !isAnnotation(previous_) &&
        !llvm::is_contained({unknown, semi, l_brace, l_paren, kw_extern, kw_static, kw_typedef},
                            previous_))
      return false;
    Token next = after(word);
    return next.is(raw_identifier) && !isa_and_nonnull<TypedefNameDecl>(meaningOf(word)) &&
           !(mayNameVariable && next.getRawIdentifier().starts_with("__attribute"));
  }

  /// Turns `ap_int<N>` into `signed _BitInt(N)`.
  void respellInteger(Token& word) {
    std::vector<Token> rest{
        like(word, tok::kw__BitInt, preprocessor_.getIdentifierInfo("_BitInt"))};
    for (int depth = 0; !rest.back().isOneOf(tok::semi, tok::eof, tok::code_completion) &&
                        (depth > 0 || rest.back().isNot(tok::greater));) {
      preprocessor_.Lex(rest.emplace_back());
      depth += int(rest.back().is(tok::l_paren)) - int(rest.back().is(tok::r_paren));
    }
    rest[1].setKind(tok::l_paren);
    if (rest.back().is(tok::greater))
      rest.back().setKind(tok::r_paren);
    respell(word, word.getIdentifierInfo() == signed_ ? tok::kw_signed : tok::kw_unsigned, rest);
  }

  static Token like(Token token, tok::TokenKind kind, IdentifierInfo* name = nullptr) {
    token.setKind(kind);
    token.setIdentifierInfo(name);
    return token;
  }

  void respell(Token& word, tok::TokenKind keyword, ArrayRef<Token> rest) {
    word.setKind(keyword);
    preprocessor_.EnterTokenStream(rest.copy(preprocessor_.getPreprocessorAllocator()),
                                   /*DisableMacroExpansion=*/true, /*IsReinject=*/true);
  }

  CompilerInstance& compiler_;
  Preprocessor& preprocessor_;
  SourceManager& sources_;
  std::function<void(const Token&)> watcher_;
  const IdentifierInfo *channel_ = preprocessor_.getIdentifierInfo("channel"),
                       *signed_ = preprocessor_.getIdentifierInfo("ap_int"),
                       *unsigned_ = preprocessor_.getIdentifierInfo("ap_uint");
  tok::TokenKind previous_ = tok::unknown;
  bool seeksSemicolon_ = false;
};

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
  for (StringRef hint : {"ivdep", "ii", "II", "loop_coalesce", "loop_fuse", "nofusion",
                         "max_concurrency", "max_interleaving", "speculated_iterations",
                         "disable_loop_pipelining", "max_reinvocation_delay"})
    preprocessor.AddPragmaHandler(new EmptyPragmaHandler(hint));
  auto respeller = std::make_unique<Respeller>(compiler, std::move(watcher));
  // This is the only hook between the preprocessor and the parser.
  preprocessor.setTokenWatcher([&respeller = *respeller](const Token& token) {
    respeller.onToken(const_cast<Token&>(token));
  });
  preprocessor.addPPCallbacks(std::move(respeller));
}

} // namespace clscope
