#include "analyzers/checks/analyze_source.h"

#include "analyzers/checks/hints.h"
#include "analyzers/checks/traps.h"
#include "analyzers/checks/verify.h"
#include "analyzers/frontend/signature.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/Regex.h>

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
                             const AnalyzeSourceRequest& request, std::vector<Finding>& findings) {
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
    Verification verification = verify(kernel);
    llvm::append_range(findings, verification.findings);
    if (result.verdicts.empty()) {
      result.verdicts = verification.verdicts;
      addCost(kernel, verification, request.profile, result, findings);
    }
    // Of several launches, the one that fares worst gives the verdict.
    for (auto [kept, verdict] : llvm::zip(result.verdicts, verification.verdicts))
      if (kept.status != ProofStatus::refuted && verdict.status != ProofStatus::proved)
        kept = verdict;
  }
  result.analysisNs = (std::chrono::steady_clock::now() - start) / std::chrono::nanoseconds(1);
  return result;
}

/// Clang takes a __local variable that only some work-items set for one that may be uninitialised.
bool isFalseAlarm(const Finding& finding, const llvm::Module& module) {
  static const llvm::Regex warning("^variable '([^']+)' (is|may be) (used )?uninitialized");
  llvm::SmallVector<llvm::StringRef> parts;
  return warning.match(finding.message, &parts) &&
         llvm::any_of(module.globals(), [&](const llvm::GlobalVariable& variable) {
           return Memory(variable.getAddressSpace()) == Memory::local &&
                  variable.getName().split('.').second == parts[1];
         });
}

} // namespace

SourceAnalysis analyzeSource(const AnalyzeSourceRequest& request) {
  SourceAnalysis result;
  std::vector<Signature> signatures;
  std::vector<Finding> traps;
  llvm::LLVMContext context;
  auto module = compileToIr(request, request.profile.fp64, context, result.findings,
                            [&](clang::ASTContext& ast) {
                              signatures = signaturesOf(ast);
                              traps = findTraps(ast);
                            });
  for (Finding& finding : result.findings)
    if (finding.message.starts_with("double precision constant requires")) {
      finding.rule = "accidental-double";
      finding.message =
          fmt::format("a literal without `f` is a double, which {} lacks", request.profile.name);
    }
  if (!module)
    return result;
  std::erase_if(result.findings,
                [&](const Finding& finding) { return isFalseAlarm(finding, *module); });
  llvm::append_range(result.findings, traps);

  for (const Signature& signature : signatures) {
    llvm::Function* function = module->getFunction(signature.name);
    if (request.kernel.value_or(signature.name) == signature.name && function &&
        !function->isDeclaration())
      result.kernels.push_back(analyzeKernel(*function, signature, request, result.findings));
  }
  if (request.ir) {
    llvm::StripDebugInfo(*module);
    for (KernelAnalysis& kernel : result.kernels)
      llvm::raw_string_ostream(kernel.ir.emplace()) << *module->getFunction(kernel.name);
  }
  return result;
}

} // namespace clscope
