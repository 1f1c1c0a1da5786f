#include "analyzers/checks/analyze_source.h"

#include "analyzers/checks/design.h"
#include "analyzers/checks/hints.h"
#include "analyzers/checks/traps.h"
#include "analyzers/checks/verify.h"
#include "analyzers/frontend/channels.h"
#include "analyzers/frontend/fpga.h"
#include "analyzers/frontend/signature.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/IR/DebugInfo.h>

#include <chrono>
#include <numeric>

namespace clscope {
namespace {

using namespace analysis;

void addCost(const Kernel& kernel, const Verification& verification, const DeviceProfile& profile,
             KernelAnalysis& result, std::vector<Finding>& findings) {
  const Behaviour& behaviour = verification.behaviour;
  countInstructions(kernel, behaviour, result);
  result.localMemoryBytes = bytesIn(Memory::local, behaviour);
  result.privateMemoryBytes = bytesIn(Memory::private_, behaviour);
  result.registers = estimateRegisters(kernel);
  const Extent& local = behaviour.scenario.local;
  if (kernel.usesGroups)
    result.groupSize = local[0] * local[1] * local[2];
  else if (!kernel.facts.local.empty())
    result.groupSize = std::reduce(kernel.facts.local.begin(), kernel.facts.local.end(),
                                   uint64_t(1), std::multiplies());
  if (!behaviour.unexplored.empty())
    result.missing.push_back("The cost is incomplete: " + behaviour.unexplored + ".");
  for (const Array& array : behaviour.arrays)
    if (array.memory == Memory::local && !array.bytes)
      result.missing.push_back(
          fmt::format("Local memory leaves out `{}`, whose size was not given.", array.name));

  std::vector<WaveAccess> accesses = accessesOfWave(behaviour, profile);
  for (const WaveAccess& access : accesses)
    result.accesses.push_back(access.pattern);
  CostedKernel costed{kernel, behaviour, accesses, profile};
  for (auto check : {checkStridedAccess, checkBankConflicts, checkPrivateArrays, checkDeviceLimits})
    check(costed, findings);

  // A step of one pitch is far, whatever the pitch, but the figure rests on the assumed value.
  if (!verification.withValues)
    return;
  const Behaviour& valued = *verification.withValues;
  std::vector<WaveAccess> others = accessesOfWave(valued, profile);
  std::erase_if(others, [&](const WaveAccess& other) {
    return llvm::any_of(accesses, [&](const WaveAccess& known) {
      return known.access->instruction == other.access->instruction && known.pattern.transactions;
    });
  });
  size_t before = findings.size();
  checkStridedAccess({kernel, valued, others, profile}, findings);
  std::vector<std::string> values;
  for (const auto& [name, value] : valued.scenario.values)
    values.push_back(fmt::format("{} = {}", name, value));
  for (Finding& finding : llvm::drop_begin(findings, before))
    finding.message += fmt::format(" (with {})", fmt::join(values, ", "));
}

KernelAnalysis analyzeKernel(llvm::Function& function, const Signature& signature,
                             const std::vector<uint64_t>& largestGroup,
                             const AnalyzeSourceRequest& request, Design& design,
                             std::vector<Finding>& findings) {
  auto start = std::chrono::steady_clock::now();
  normalizeKernel(function);
  std::vector<LaunchFacts> launches;
  std::ranges::copy_if(request.launches, std::back_inserter(launches),
                       [&](const LaunchFacts& facts) {
                         return facts.kernel == signature.name || facts.kernel.empty();
                       });
  if (launches.empty())
    launches.emplace_back();

  KernelAnalysis result{signature};
  for (const LaunchFacts& facts : launches) {
    TermArena arena;
    Kernel kernel(function, signature, facts);
    kernel.largestGroup = largestGroup;
    Verification verification = verify(kernel);
    llvm::append_range(findings, verification.findings);
    if (result.verdicts.empty()) {
      result.verdicts = verification.verdicts;
      addCost(kernel, verification, request.profile, result, findings);
      design.add(kernel, verification.behaviour);
    }
    // Of several launches, the one that fares worst gives the verdict.
    for (auto [kept, verdict] : llvm::zip(result.verdicts, verification.verdicts))
      if (kept.status != ProofStatus::refuted && verdict.status != ProofStatus::proved)
        kept = verdict;
  }
  // With its helpers inlined it may take megabytes.
  if (!request.ir && function.use_empty())
    function.deleteBody();
  result.analysisNs = (std::chrono::steady_clock::now() - start) / std::chrono::nanoseconds(1);
  return result;
}

std::map<std::string, std::vector<uint64_t>> largestGroupsIn(const clang::ASTContext& ast) {
  std::map<std::string, std::vector<uint64_t>> byKernel;
  for (const clang::Decl* declaration : ast.getTranslationUnitDecl()->decls())
    if (auto sides = fpgaAttribute(*declaration, "max_work_group_size"))
      byKernel[cast<clang::NamedDecl>(declaration)->getNameAsString()] = *sides;
  return byKernel;
}

/// Each share is an equal stretch of the main file.
bool isInShare(const clang::FunctionDecl& kernel, const AnalyzeSourceRequest& request) {
  const clang::SourceManager& sources = kernel.getASTContext().getSourceManager();
  auto place = sources.getDecomposedExpansionLoc(kernel.getLocation());
  while (place.first.isValid() && place.first != sources.getMainFileID())
    place = sources.getDecomposedIncludedLoc(place.first);
  uint64_t size = sources.getFileIDSize(sources.getMainFileID());
  return uint64_t(place.second) * request.shares / (size + 1) == request.share;
}

/// Those of a design are checked together.
std::vector<clang::FunctionDecl*>
kernelsToAnalyse(clang::ASTContext& ast, const AnalyzeSourceRequest& request, bool isDesign) {
  std::vector<clang::FunctionDecl*> kernels;
  for (clang::Decl* declaration : ast.getTranslationUnitDecl()->decls())
    if (auto* kernel = dyn_cast<clang::FunctionDecl>(declaration);
        kernel && kernel->hasAttr<clang::OpenCLKernelAttr>() &&
        kernel->isThisDeclarationADefinition() &&
        (!request.kernel || request.kernel == kernel->getName()) &&
        (isDesign ? request.share == 0 : isInShare(*kernel, request)))
      kernels.push_back(kernel);
  return kernels;
}

} // namespace

SourceAnalysis analyzeSource(const AnalyzeSourceRequest& request) {
  SourceAnalysis result;
  std::vector<Signature> signatures;
  std::map<std::string, std::vector<uint64_t>> largestGroups;
  std::vector<Finding> traps;
  std::set<std::string> wanted;
  auto choose = [&](clang::ASTContext& ast) {
    signatures = signaturesOf(ast);
    largestGroups = largestGroupsIn(ast);
    result.channels = channelsOf(ast);
    traps = findTraps(ast);
    checkAutorunKernels(ast, traps);
    auto kernels = kernelsToAnalyse(ast, request, !result.channels.empty());
    for (const clang::FunctionDecl* kernel : kernels)
      wanted.emplace(kernel->getName());
    return kernels;
  };
  llvm::LLVMContext context;
  auto module =
      compileToIr(request, request.profile.fp64, context, result.findings,
                  {[&](const auto& kernel) { return isInShare(kernel, request); }, choose});
  for (Finding& finding : result.findings)
    if (finding.message.starts_with("double precision constant requires")) {
      finding.rule = "accidental-double";
      finding.message =
          fmt::format("a literal without `f` is a double, which {} lacks", request.profile.name);
    }
  if (!module)
    return result;
  llvm::append_range(result.findings, traps);

  Design design{request.path, result.channels};
  for (const Signature& signature : signatures) {
    llvm::Function* function = module->getFunction(signature.name);
    if (wanted.contains(signature.name) && function && !function->isDeclaration())
      result.kernels.push_back(analyzeKernel(*function, signature, largestGroups[signature.name],
                                             request, design, result.findings));
    else
      design.isComplete = false;
  }
  for (auto check : {checkChannelEnds, checkChannelDeadlocks, checkChannelBalance})
    if (request.share == 0)
      check(design, result.findings);
  // A pipeline has no waves, and its compiler builds whatever memories and banks it needs.
  if (request.profile.fpga || !result.channels.empty())
    std::erase_if(result.findings, [](const Finding& finding) {
      return llvm::is_contained({"strided-access", "bank-conflict", "private-array"}, finding.rule);
    });
  if (request.ir) {
    llvm::StripDebugInfo(*module);
    for (KernelAnalysis& kernel : result.kernels)
      llvm::raw_string_ostream(kernel.ir.emplace()) << *module->getFunction(kernel.name);
  }
  return result;
}

} // namespace clscope
