#include "analyzers/checks/design.h"

#include "analyzers/frontend/diagnostics.h"
#include "analyzers/frontend/fpga.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>

#include <bit>

namespace clscope::analysis {

using namespace clang;

void checkAutorunKernels(const ASTContext& context, std::vector<Finding>& findings) {
  const SourceManager& sources = context.getSourceManager();
  for (const Decl* declaration : context.getTranslationUnitDecl()->decls()) {
    const auto* kernel = dyn_cast<FunctionDecl>(declaration);
    if (!kernel || !kernel->isThisDeclarationADefinition() || !fpgaAttribute(*kernel, "autorun"))
      continue;
    auto report = [&](SourceLocation place, const char* fault) -> Finding& {
      return findings.emplace_back(
          Finding{locate(sources, place), "autorun-kernel", Severity::error,
                  fmt::format("`{}` is autorun, so {}", kernel->getNameAsString(), fault)});
    };
    if (!kernel->param_empty())
      report(kernel->getParamDecl(0)->getLocation(),
             "no host launches it and it cannot take arguments; send them through a channel");

    if (const auto* size = kernel->getAttr<ReqdWorkGroupSizeAttr>()) {
      if (!std::has_single_bit(uint64_t(size->getXDim()) * size->getYDim() * size->getZDim()))
        report(size->getLocation(), "each side of its work-group must be a power of two");
    } else if (fpgaAttribute(*kernel, "max_global_work_dim") != std::vector<uint64_t>{0}) {
      Finding& finding =
          report(kernel->getLocation(), "it needs max_global_work_dim(0) or reqd_work_group_size");
      if (Location start = locate(sources, kernel->getBeginLoc());
          kernel->getBeginLoc().isFileID() && !fpgaAttribute(*kernel, "max_global_work_dim"))
        finding.fixes.push_back(
            {"Make it a single work-item",
             {{start, start.line, start.column, "__attribute__((max_global_work_dim(0)))\n"}}});
    }
  }
}

} // namespace clscope::analysis
