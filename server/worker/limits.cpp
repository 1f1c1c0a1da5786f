// Ends a worker before its input can take the machine's memory. See docs/limits.md.

#include "protocol/limits.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/format.h>

#include <csignal>
#include <sys/resource.h>
#include <unistd.h>

namespace clscope {
namespace {

using namespace clang;

constexpr size_t mostExpansions = 2'000'000, mostInclusions = 100'000, mostTextBytes = 256 << 20;
constexpr rlim_t mostMemoryBytes = rlim_t(2) << 30, stackBytes = 32 << 20;

/// Safe in a signal handler, and with no memory left.
[[noreturn]] void giveUp(std::string_view cause) {
  for (std::string_view text : {overLimitNote, cause})
    std::ignore = ::write(STDERR_FILENO, text.data(), text.size());
  ::_exit(2);
}

class TextMeter : public PPCallbacks {
public:
  explicit TextMeter(const SourceManager& sources) : sources_(sources) {}

  void MacroExpands(const Token& name, const MacroDefinition&, SourceRange,
                    const MacroArgs*) override {
    if (++expansions_ > mostExpansions)
      refuse(name.getLocation(), fmt::format("macros expand more than {} times", mostExpansions));
    measureText(name.getLocation());
  }

  void FileChanged(SourceLocation start, FileChangeReason reason, SrcMgr::CharacteristicKind,
                   FileID) override {
    FileID file = sources_.getFileID(start);
    // A line marker, as in preprocessed text, also counts as entering a file.
    if (reason != EnterFile || start != sources_.getLocForStartOfFile(file))
      return;
    if (++inclusions_ > mostInclusions)
      refuse(sources_.getIncludeLoc(file),
             fmt::format("files are included more than {} times", mostInclusions));
    measureText(sources_.getIncludeLoc(file));
  }

private:
  void measureText(SourceLocation where) const {
    if (sources_.getNextLocalOffset() > mostTextBytes)
      refuse(where,
             fmt::format("includes and macros make over {} MiB of text", mostTextBytes >> 20));
  }

  [[noreturn]] void refuse(SourceLocation where, const std::string& cause) const {
    giveUp(where.isValid()
               ? cause + ", at " + sources_.getExpansionLoc(where).printToString(sources_)
               : cause);
  }

  const SourceManager& sources_;
  size_t expansions_ = 0, inclusions_ = 0;
};

/// As a plug-in it sees every parse, whoever starts it.
class MeterPlugin : public PluginASTAction {
  ActionType getActionType() override { return AddAfterMainAction; }
  bool ParseArgs(const CompilerInstance& compiler, const std::vector<std::string>&) override {
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<TextMeter>(compiler.getSourceManager()));
    // It has no use for the AST.
    return false;
  }
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance&, StringRef) override {
    return nullptr;
  }
};
const FrontendPluginRegistry::Add<MeterPlugin> plugin("clscope-limits", "");

void limitMemory() {
  rlimit limit{};
  ::getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, mostMemoryBytes);
  // ASan reserves terabytes.
  if (!LLVM_ADDRESS_SANITIZER_BUILD)
    ::setrlimit(RLIMIT_DATA, &limit);
  static const std::string cause =
      fmt::format("it takes more than {} MiB of memory", limit.rlim_cur >> 20);
  std::set_new_handler([] { giveUp(cause); });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { giveUp(cause); });
}

/// Clang recurses over chains of operators and of `else if`, and sets no limit on them.
void limitDepth() {
  rlimit limit{};
  ::getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = std::min(limit.rlim_max, stackBytes);
  ::setrlimit(RLIMIT_STACK, &limit);
  static const char* const top = static_cast<char*>(__builtin_frame_address(0));
  static char spareStack[1 << 16];
  stack_t spare{.ss_sp = spareStack, .ss_size = sizeof spareStack};
  ::sigaltstack(&spare, nullptr);

  static struct sigaction before;
  struct sigaction handler{};
  handler.sa_flags = SA_SIGINFO | SA_ONSTACK;
  handler.sa_sigaction = [](int, siginfo_t* fault, void*) {
    if (uintptr_t(top) - uintptr_t(fault->si_addr) < 2 * stackBytes)
      giveUp("an expression or a statement nests too deeply");
    ::sigaction(SIGSEGV, &before, nullptr);
    ::raise(SIGSEGV);
  };
  ::sigaction(SIGSEGV, &handler, &before);
}

[[maybe_unused]] const bool limited = (limitMemory(), limitDepth(), true);

} // namespace
} // namespace clscope
