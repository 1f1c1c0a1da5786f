#include "analyzers/host/read_host.h"

#include "analyzers/frontend/compile.h"
#include "analyzers/host/extension_calls.h"
#include "analyzers/host/kernel_calls.h"
#include "protocol/failure.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace clscope {
namespace {

using namespace clang;

struct MainBodiesOnly : ASTConsumer {
  bool shouldSkipFunctionBody(Decl* function) override {
    return !function->getASTContext().getSourceManager().isInMainFile(function->getLocation());
  }
};

struct SkipMissingHeaders : PPCallbacks {
  explicit SkipMissingHeaders(bool& isAnyMissing) : isAnyMissing(isAnyMissing) {}
  bool FileNotFound(StringRef) override { return isAnyMissing = true; }
  bool& isAnyMissing;
};

class ReadHost : public ASTFrontendAction {
public:
  HostCode code;

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef) override {
    Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<SkipMissingHeaders>(lacksHeaders_));
    preprocessor.setTokenWatcher([this](const Token& token) { extensions_.onToken(token); });
    return std::make_unique<MainBodiesOnly>();
  }

  void EndSourceFileAction() override {
    ASTContext& context = getCompilerInstance().getASTContext();
    code.findings = extensions_.findings(context, lacksHeaders_);
    host::findKernelCalls(context, code);
    if (!context.Idents.get("CL_SUCCESS").hadMacroDefinition())
      code.findings.push_back(
          {{getCurrentFile().str()},
           "host-code",
           Severity::hint,
           "CL/cl.h was not found, so little could be checked: install OpenCL's "
           "headers, or give their folder with -I"});
  }

  host::ExtensionCalls extensions_;
  bool lacksHeaders_ = false;
};

std::shared_ptr<CompilerInvocation> hostInvocationFor(const SourceInput& input) {
  bool isC = input.path.ends_with(".c");
  std::vector<std::string> arguments{"/usr/bin/clang",
                                     "-fsyntax-only",
                                     isC ? "-xc" : "-xc++",
                                     isC ? "-std=gnu17" : "-std=gnu++20",
                                     "-fno-spell-checking",
                                     "-fparse-all-comments",
                                     "-ferror-limit=0",
                                     "-resource-dir=" + clangResources(),
                                     input.path};
  // With these, CL/cl_platform.h would read megabytes of intrinsics.
  arguments.insert(arguments.end(), {"-U__MMX__", "-U__SSE__", "-U__SSE2__"});
  for (const auto& [name, value] : input.options.defines)
    arguments.push_back(fmt::format("-D{}={}", name, value.c_str()));
  for (const std::string& folder : input.options.includes)
    arguments.push_back("-I" + folder);
  CreateInvocationOptions options{
      .Diags =
          new DiagnosticsEngine(new DiagnosticIDs, new DiagnosticOptions, new IgnoringDiagConsumer),
      .VFS = fileSystemFor(input)};
  // Unlike -cc1, the driver knows where the system keeps its headers.
  auto invocation = createInvocation(
      llvm::map_to_vector(arguments, [](const std::string& text) { return text.c_str(); }),
      options);
  if (!invocation)
    fail(Blame::input, "read the compile options", "Clang refuses the options for " + input.path,
         "Correct the macros and folders that are given for it.");
  invocation->getFrontendOpts().SkipFunctionBodies = true;
  invocation->getFrontendOpts().DisableFree = false;
  invocation->getDiagnosticOpts().ShowCarets = false;
  return invocation;
}

} // namespace

HostCode readHost(const ReadHostRequest& request) {
  SourceInput input = request;
  input.unsaved.at(input.path) += host::ExtensionCalls::prototypes;
  ReadHost action;
  compile(hostInvocationFor(input), fileSystemFor(input), action);
  return std::move(action.code);
}

} // namespace clscope
