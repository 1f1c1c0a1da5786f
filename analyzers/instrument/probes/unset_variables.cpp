// Reads of private scalars, vectors and arrays that nothing has set. Each element has a flag, which
// compilers remove wherever they can see the answer.

#include "analyzers/instrument/probes/probes.h"

namespace clscope::instrument {

void addUnsetVariableProbe(Rewriter& rewriter) {
  const Kernel& kernel = rewriter.kernel;
  llvm::DenseMap<const VarDecl*, llvm::SmallVector<const Access*>> accesses;
  for (const Access& access : rewriter.accesses)
    if (!access.isMemory())
      accesses[access.variable].push_back(&access);
  // Inline assembly sets its outputs unseen.
  bool hasAssembly = false;
  kernel.forEach<AsmStmt>([&](const AsmStmt* assembly) {
    hasAssembly = true;
    rewriter.noteUnchecked(assembly, "inline assembly is not observed");
  });

  kernel.forEach<DeclStmt>([&](const DeclStmt* statement) {
    for (const Decl* declaration : statement->decls()) {
      const auto* variable = dyn_cast<VarDecl>(declaration);
      if (!variable || variable->hasInit() || !accesses.contains(variable))
        continue;
      QualType element = kernel.ast.getBaseElementType(variable->getType());
      uint64_t size = kernel.sizeOf(element),
               count = kernel.sizeOf(variable->getType()) / std::max<uint64_t>(size, 1);
      if (element->isPointerType())
        continue;
      if (hasAssembly || element->isRecordType() || count > 4096 ||
          rewriter.origins.isAddressTaken(variable)) {
        rewriter.noteUnchecked(statement,
                               fmt::format("whether {} is set before it is read is not checked",
                                           variable->getNameAsString()));
        continue;
      }
      std::string type = fmt::format("struct _cs_Flags{}", count);
      rewriter.addCode(fmt::format("{} {{ uchar set[{}]; }};", type, count));
      std::string flags = rewriter.temporary(kernel.functionOf(statement), type, "{{0}}");
      if (kernel.isStatement(statement))
        rewriter.surround(statement, fmt::format("{} = ({}){{{{0}}}};", flags, type));
      for (const Access* access : accesses[variable]) {
        Hook& hook = rewriter.hookOf(*access);
        hook.variable = "&" + variable->getNameAsString();
        hook.extra = flags + ".set";
        std::string flag =
            count == 1 ? "*extra" : fmt::format("extra[(size_t)(p - variable) / {}]", size);
        if (access->reads)
          hook.body += fmt::format("  if (!{}) {};\n", flag, faultCall(Fault::uninitialized));
        if (access->writes)
          hook.body += fmt::format("  {} = 1;\n", flag);
      }
    }
  });
}

} // namespace clscope::instrument
