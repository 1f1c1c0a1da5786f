#include "analyzers/instrument/instrument.h"

#include "analyzers/frontend/compile.h"
#include "analyzers/instrument/probes/probes.h"
#include "analyzers/instrument/watch/design.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace clscope {
namespace {

using namespace instrument;

void addChecks(Rewriter& rewriter) {
  const InstrumentRequest& request = rewriter.request;
  addFaultRecords(rewriter);
  addOriginTracking(rewriter);
  addBoundsProbe(rewriter);
  if (request.has(Probe::shadow)) {
    addShadowProbe(rewriter);
    addUnsetVariableProbe(rewriter);
  }
  rewriter.attachHooks();
  addCopyProbe(rewriter);
  addImageProbe(rewriter);
  if (request.has(Probe::division))
    addDivisionProbe(rewriter);
  if (request.has(Probe::nan))
    addNanProbe(rewriter);
  if (request.has(Probe::divergence))
    addDivergenceProbe(rewriter);
}

std::vector<const FunctionDecl*> kernelsIn(ASTContext& ast) {
  std::vector<const FunctionDecl*> kernels;
  for (const Decl* declaration : ast.getTranslationUnitDecl()->decls())
    if (const auto* function = dyn_cast<FunctionDecl>(declaration);
        function && function->hasAttr<OpenCLKernelAttr>() &&
        function->isThisDeclarationADefinition())
      kernels.push_back(function);
  return kernels;
}

Instrumented rewrite(ASTContext& ast, const Expansion& expansion,
                     const InstrumentRequest& request) {
  for (const FunctionDecl* function : kernelsIn(ast)) {
    if (function->getName() != request.kernel)
      continue;
    Kernel kernel(ast, function);
    Rewriter rewriter(kernel, expansion, request);
    if (request.has(Probe::bounds))
      addChecks(rewriter);
    else
      addCountProbe(rewriter);
    if (request.has(Probe::timeline))
      addTimelineProbe(rewriter);
    if (request.has(Probe::trace))
      addTraceProbe(rewriter);
    return rewriter.finish();
  }
  refuse("Clang does not find it");
}

Watched rewrite(ASTContext& ast, const Expansion& expansion, const WatchRequest&) {
  auto kernels = kernelsIn(ast);
  if (kernels.empty())
    refuse("Clang does not find it");
  Kernel program(ast, kernels[0]);
  for (const FunctionDecl* kernel : llvm::drop_begin(kernels))
    program.addEntry(kernel);
  Expansion relaxed = withoutSchedulingPragmas(expansion);
  DesignRewriter rewriter(program, relaxed);
  addLineProbe(rewriter);
  addChannelProbe(rewriter);
  return rewriter.finish();
}

/// Calls `use` with the syntax tree, if that has no errors.
class UseTree : public ASTFrontendAction {
public:
  explicit UseTree(std::function<void(ASTContext&)> use) : use_(std::move(use)) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance&, StringRef) override {
    return std::make_unique<ASTConsumer>();
  }
  void EndSourceFileAction() override {
    if (!getCompilerInstance().getDiagnostics().hasErrorOccurred())
      use_(getCompilerInstance().getASTContext());
  }
  std::function<void(ASTContext&)> use_;
};

template <class Request> Request::Result parseAndRewrite(const Request& request) {
  std::optional<typename Request::Result> result;
  std::string obstacle = "Clang cannot read it";
  // Clang is built without exceptions, so none may pass through it.
  std::exception_ptr failure;
  auto preprocessing = expand(request, [&](const Expansion& expansion) {
    SourceInput expanded{request.path,
                         {.std = request.options.std, .options = request.options.options},
                         request.dialect,
                         {{request.path, expansion.text}}};
    UseTree action([&](ASTContext& ast) {
      try {
        if (ast.getLangOpts().CPlusPlus)
          refuse("it is C++ for OpenCL, and only OpenCL C is rewritten");
        result = rewrite(ast, expansion, request);
      } catch (...) {
        failure = std::current_exception();
      }
    });
    // Drivers built on an older Clang let these pass.
    auto findings = compile(invocationFor(expanded, {"-w", "-Wno-everything"}),
                            fileSystemFor(expanded), action);
    if (!findings.empty())
      obstacle += ": " + findings.front().message;
  });
  if (failure)
    std::rethrow_exception(failure);
  // Such as a header that only the driver has. An ordinary kernel that parses without it will do,
  // but a design's source may be saved, and built by a compiler that never sees the original.
  auto error = std::ranges::find(preprocessing, Severity::error, &Finding::severity);
  if (error != preprocessing.end() && (!result || std::same_as<Request, WatchRequest>))
    refuse("Clang cannot read it: " + error->message);
  if (!result)
    refuse(obstacle);
  return std::move(*result);
}

} // namespace

Instrumented instrumentKernel(const InstrumentRequest& request) { return parseAndRewrite(request); }

Watched instrumentDesign(const WatchRequest& request) { return parseAndRewrite(request); }

} // namespace clscope
