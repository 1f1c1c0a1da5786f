#include "analyzers/frontend/ir.h"

#include "analyzers/frontend/builtin_cache.h"
#include "analyzers/frontend/channels.h"
#include "analyzers/frontend/compile.h"
#include "analyzers/frontend/diagnostics.h"

#include <clang/AST/Attr.h>
#include <clang/AST/RecursiveASTVisitor.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <deque>

namespace clscope::analysis {
namespace {

using namespace llvm;

constexpr size_t maxInstructions = 60'000;

struct NamedFunctions : clang::RecursiveASTVisitor<NamedFunctions> {
  bool VisitDeclRefExpr(clang::DeclRefExpr* name) {
    if (auto* function = dyn_cast<clang::FunctionDecl>(name->getDecl());
        function && function->isDefined())
      found.insert(function->getDefinition());
    return true;
  }
  SetVector<clang::FunctionDecl*> found;
};

/// Gives the code generator only what the chosen kernels reach. Headers may define thousands of
/// functions.
class ReachableCode : public clang::MultiplexConsumer {
public:
  ReachableCode(std::vector<std::unique_ptr<clang::ASTConsumer>> generator,
                const KernelChoice& choice, bool& missedBody)
      : MultiplexConsumer(std::move(generator)), choice_(choice), missedBody_(missedBody) {}

  void InitializeSema(clang::Sema& sema) override {
    builtins_ = new BuiltinCache(sema);
    sema.addExternalSource(builtins_.get());
  }

  /// This is also the only notice that a body begins.
  bool shouldSkipFunctionBody(clang::Decl* function) override {
    if (function->getLangOpts().CPlusPlus)
      return false;
    builtins_->setActive(true);
    return function->hasAttr<clang::OpenCLKernelAttr>() &&
           !choice_.parses(*function->getAsFunction());
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    builtins_->setActive(false);
    auto* function =
        group.isSingleDecl() ? dyn_cast<clang::FunctionDecl>(group.getSingleDecl()) : nullptr;
    if (function && function->isThisDeclarationADefinition() && !function->getLangOpts().CPlusPlus)
      return true;
    for (clang::Decl* other : group)
      if (auto* variable = dyn_cast<clang::VarDecl>(other);
          variable && variable->getType()->isBlockPointerType())
        reached_.TraverseDecl(variable);
    return MultiplexConsumer::HandleTopLevelDecl(group);
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (!context.getDiagnostics().hasErrorOccurred()) {
      for (clang::FunctionDecl* kernel : choice_.choose(context))
        if (!context.getLangOpts().CPlusPlus)
          reached_.found.insert(kernel);
      for (size_t next = 0; next < reached_.found.size();) {
        clang::FunctionDecl* function = reached_.found[next++];
        missedBody_ |= function->hasSkippedBody();
        reached_.TraverseStmt(function->getBody());
        MultiplexConsumer::HandleTopLevelDecl(clang::DeclGroupRef(function));
      }
    }
    MultiplexConsumer::HandleTranslationUnit(context);
  }

private:
  const KernelChoice& choice_;
  bool& missedBody_;
  IntrusiveRefCntPtr<BuiltinCache> builtins_;
  NamedFunctions reached_;
};

struct EmitIr : clang::EmitLLVMOnlyAction {
  EmitIr(LLVMContext& context, const KernelChoice& choice)
      : EmitLLVMOnlyAction(&context), choice(choice) {}

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        StringRef file) override {
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(compiler, file));
    return std::make_unique<ReachableCode>(std::move(consumers), choice, missedBody);
  }
  const KernelChoice& choice;
  bool missedBody = false;
};

void promoteScalars(Function& function) {
  std::vector<AllocaInst*> scalars;
  for (Instruction& instruction : function.getEntryBlock())
    if (auto* slot = dyn_cast<AllocaInst>(&instruction); slot && isAllocaPromotable(slot))
      scalars.push_back(slot);
  if (scalars.empty())
    return;
  DominatorTree dominators(function);
  PromoteMemToReg(scalars, dominators);
}

void inlineHelpers(Function& kernel) {
  std::deque<CallBase*> calls;
  for (Instruction& instruction : instructions(kernel))
    if (auto* call = dyn_cast<CallBase>(&instruction))
      calls.push_back(call);
  // The limit also ends recursion, which OpenCL forbids but Clang accepts.
  for (size_t size = 0; !calls.empty() && size < maxInstructions; calls.pop_front()) {
    Function* helper = calls.front()->getCalledFunction();
    if (!helper || helper->isDeclaration() || helper == &kernel)
      continue;
    promoteScalars(*helper);
    size += helper->getInstructionCount() + 10;
    InlineFunctionInfo inlined;
    InlineFunction(*calls.front(), inlined, false, nullptr, /*InsertLifetime=*/false);
    calls.append_range(inlined.InlinedCallSites);
  }
}

/// SROA deletes an access that is plainly out of bounds, unless the array escapes.
void pinOverrunArrays(Function& kernel) {
  const DataLayout& layout = kernel.getDataLayout();
  for (Instruction& instruction : instructions(kernel)) {
    Value* pointer = getLoadStorePointerOperand(&instruction);
    if (!pointer)
      continue;
    APInt offset(layout.getIndexTypeSizeInBits(pointer->getType()), 0);
    auto* array =
        dyn_cast<AllocaInst>(pointer->stripAndAccumulateConstantOffsets(layout, offset, true));
    if (array && offset.uge(layout.getTypeAllocSize(array->getAllocatedType())))
      new PtrToIntInst(array, layout.getIntPtrType(array->getType()), "",
                       instruction.getIterator());
  }
}

bool isChannel(const Value& object) {
  const auto* variable = dyn_cast<GlobalVariable>(&object);
  const llvm::Type* type = variable ? variable->getValueType() : object.getType();
  while (type->isArrayTy())
    type = type->getArrayElementType();
  return type->isStructTy() &&
         type->getStructName().split('.').second.starts_with(channelTypePrefix);
}

/// A channel is passed as the pointer that it holds. Its own address says more, and costs no load.
void passChannelsByAddress(Function& kernel) {
  if (none_of(kernel.getParent()->globals(), isChannel))
    return;
  for (Instruction& instruction : make_early_inc_range(instructions(kernel)))
    if (auto* load = dyn_cast<LoadInst>(&instruction);
        load && load->getType() == load->getPointerOperandType() &&
        isChannel(*getUnderlyingObject(load->getPointerOperand(), 0))) {
      load->replaceAllUsesWith(load->getPointerOperand());
      load->eraseFromParent();
    }
}

} // namespace

std::unique_ptr<llvm::Module> compileToIr(const SourceInput& input, bool fp64, LLVMContext& context,
                                          std::vector<Finding>& findings,
                                          const KernelChoice& choice) {
  // At -O0 Clang leaves out the bodies of inline functions.
  std::vector<std::string> extra{"-O1",
                                 "-disable-llvm-passes",
                                 "-disable-llvm-verifier",
                                 "-disable-lifetime-markers",
                                 "-relaxed-aliasing",
                                 "-fpreserve-vec3-type",
                                 "-fdebug-compilation-dir=/",
                                 "-debug-info-kind=line-tables-only"};
  if (!fp64)
    extra.emplace_back("-cl-ext=-cl_khr_fp64,-__opencl_c_fp64");
  auto invocation = invocationFor(input, extra);
  invocation->getFrontendOpts().SkipFunctionBodies = true;
  EmitIr action(context, choice);
  findings = compile(invocation, fileSystemFor(input), action);
  if (action.missedBody)
    return compileToIr(input, fp64, context, findings,
                       {[](const auto&) { return true; }, choice.choose});
  return hasErrors(findings) ? nullptr : action.takeModule();
}

void normalizeKernel(Function& kernel) {
  EliminateUnreachableBlocks(kernel);
  promoteScalars(kernel);
  inlineHelpers(kernel);
  EliminateUnreachableBlocks(kernel);
  promoteScalars(kernel);
  pinOverrunArrays(kernel);

  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  analyses.registerPass([] { return AssumptionAnalysis(); });
  analyses.registerPass([] { return TargetIRAnalysis(); });
  SROAPass(SROAOptions::PreserveCFG).run(kernel, analyses);
  passChannelsByAddress(kernel);

  DominatorTree dominators(kernel);
  LoopInfo loops(dominators);
  for (Loop* loop : std::vector(loops.begin(), loops.end()))
    simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
  for (Loop* loop : loops)
    formLCSSARecursively(*loop, dominators, &loops, nullptr);
}

static Location placeIn(const DIScope& scope, uint32_t line, uint32_t column) {
  std::filesystem::path folder = scope.getDirectory().str();
  return {tidyPath((folder / scope.getFilename().str()).string()), std::max(line, 1U),
          std::max(column, 1U)};
}

Location locationOf(const DILocation* place) {
  return place ? placeIn(*place->getScope(), place->getLine(), place->getColumn()) : Location();
}

Location locationOf(const Instruction& instruction) {
  const DILocation* place = instruction.getDebugLoc();
  if (!place || place->getLine() == 0) {
    const DISubprogram* function = instruction.getFunction()->getSubprogram();
    return function ? placeIn(*function, function->getLine(), 1) : Location();
  }
  const auto* address =
      dyn_cast_or_null<GetElementPtrInst>(getLoadStorePointerOperand(&instruction));
  const DILocation* written = address ? address->getDebugLoc().get() : nullptr;
  return locationOf(written && written->getLine() == place->getLine() ? written : place);
}

std::vector<Note> callersOf(const Instruction& instruction) {
  std::vector<Note> notes;
  for (const DILocation* place = instruction.getDebugLoc(); place && place->getInlinedAt();
       place = place->getInlinedAt())
    notes.push_back(
        {locationOf(place->getInlinedAt()),
         fmt::format("in this call of `{}`", place->getScope()->getSubprogram()->getName().str())});
  return notes;
}

} // namespace clscope::analysis
