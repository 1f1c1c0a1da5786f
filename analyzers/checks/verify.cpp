#include "analyzers/checks/verify.h"

#include "analyzers/checks/property.h"
#include "analyzers/symbolic/scenarios.h"

namespace clscope::analysis {
namespace {

using Check = Outcome (*)(const Kernel&, const Behaviour&);

/// Verifies a kernel for one size of work-group.
class Verifier {
public:
  Verifier(const Kernel& kernel, const Extent& local)
      : kernel_(kernel), local_(local),
        result_{.behaviour = execute(kernel, scenarioFor(kernel, local, Scale::large))} {
    if (!pitchesOf(result_.behaviour).empty())
      result_.withValues = executeWith(Values::alike);
  }

  /// With `stopAtFault`, the result is incomplete once anything is refuted.
  Verification run(bool stopAtFault) && {
    auto goesOn = [&] { return !stopAtFault || !isRefuted(); };
    decideSizes("out-of-bounds", checkBounds);
    if (goesOn())
      decideSizes("uninitialized-read", checkUninitializedReads);
    if (goesOn())
      decideRaces(decideDivergence());
    std::ranges::reverse(result_.verdicts);
    return std::move(result_);
  }

private:
  bool isRefuted() const {
    return llvm::is_contained(
        llvm::map_range(result_.verdicts, std::mem_fn(&PropertyVerdict::status)),
        ProofStatus::refuted);
  }

  Behaviour executeWith(Values values) const {
    return execute(kernel_, withSensibleValues(scenarioFor(kernel_, local_, Scale::small),
                                               result_.behaviour, values));
  }

  /// Drops the faults that do not also show in `other`.
  static void confirm(Outcome& outcome, const Outcome& other, const char* reason) {
    std::erase_if(outcome.findings, [&](const Finding& finding) {
      bool isDoubtful = llvm::none_of(other.findings, [&](const Finding& again) {
        return again.line == finding.line && again.file == finding.file &&
               (again.severity == Severity::hint) == (finding.severity == Severity::hint);
      });
      if (isDoubtful && finding.severity != Severity::hint)
        outcome.unknown = fmt::format("line {} {}", finding.line, reason);
      return isDoubtful;
    });
  }

  void conclude(const char* property, Outcome outcome, const Behaviour& behaviour) {
    PropertyVerdict verdict{property, outcome.proved() ? ProofStatus::proved : ProofStatus::unknown,
                            outcome.proved() ? outcome.proof : outcome.unknown,
                            assumptionsOf(kernel_, behaviour)};
    for (Finding& finding : outcome.findings) {
      finding.rule = property;
      if (finding.severity != Severity::hint && verdict.status != ProofStatus::refuted) {
        verdict.status = ProofStatus::refuted;
        verdict.reason = finding.message;
      }
      if (finding.severity != Severity::hint && !verdict.assumptions.empty())
        finding.notes.push_back(
            {kernel_.signature,
             fmt::format("assuming that {}", fmt::join(verdict.assumptions, "; "))});
      result_.findings.push_back(std::move(finding));
    }
    result_.verdicts.push_back(std::move(verdict));
  }

  /// Values that were assumed may complete a proof, but never a witness.
  void concludeWithValues(const char* property, Check check, Outcome outcome) {
    if (!outcome.proved() && !outcome.refuted() && result_.withValues)
      if (Outcome again = check(kernel_, *result_.withValues); again.proved())
        return conclude(property, std::move(again), *result_.withValues);
    conclude(property, std::move(outcome), result_.behaviour);
  }

  void decideSizes(const char* property, Check check) {
    Outcome outcome = check(kernel_, result_.behaviour);
    if (outcome.refuted() && kernel_.facts.global.empty())
      confirm(outcome,
              check(kernel_, execute(kernel_, scenarioFor(kernel_, local_, Scale::oneGroup))),
              "is safe only in a small launch, and the global size was not given");
    if (outcome.unknown.starts_with("the size of"))
      conclude(property, std::move(outcome), result_.behaviour);
    else
      concludeWithValues(property, check, std::move(outcome));
  }

  ProofStatus decideDivergence() {
    concludeWithValues("barrier-divergence", checkBarrierDivergence,
                       checkBarrierDivergence(kernel_, result_.behaviour));
    return result_.verdicts.back().status;
  }

  void decideRaces(ProofStatus barriers) {
    const Behaviour& behaviour = result_.withValues ? *result_.withValues : result_.behaviour;
    Outcome outcome;
    if (barriers != ProofStatus::refuted)
      outcome = checkDataRaces(kernel_, behaviour);
    if (barriers != ProofStatus::proved)
      outcome.giveUp("a barrier may not be reached by the whole group");
    bool hasAssumed = kernel_.facts.global.empty() || !result_.behaviour.symbolicArguments.empty();
    for (Values values : {Values::alike, Values::apart}) {
      if (!outcome.refuted() || !hasAssumed || (values == Values::alike && result_.withValues))
        continue;
      Behaviour other = executeWith(values);
      confirm(outcome, checkDataRaces(kernel_, other),
              "races only for some values of sizes or arguments that were not given");
      if (other.scenario.values.empty())
        break;
    }
    conclude("data-race", std::move(outcome), behaviour);
    if (llvm::count_if(behaviour.arrays,
                       [](const Array& array) { return array.memory == Memory::global; }) > 1)
      result_.verdicts.back().assumptions.emplace_back("different buffers do not overlap");
  }

  const Kernel& kernel_;
  Extent local_;
  Verification result_;
};

size_t faultsOfSize(const Verification& verification) {
  return llvm::count_if(verification.verdicts, [](const PropertyVerdict& verdict) {
    return verdict.status == ProofStatus::refuted && verdict.property != "barrier-divergence";
  });
}

} // namespace

Verification verify(const Kernel& kernel) {
  std::vector<Extent> sizes = likelyGroupSizes(kernel);
  Verification likeliest = Verifier(kernel, sizes[0]).run(false);
  if (faultsOfSize(likeliest) == 0)
    return likeliest;
  // Faults that another size of group avoids only show that the first guess was wrong.
  for (const Extent& size : llvm::drop_begin(sizes))
    if (Verification other = Verifier(kernel, size).run(true); faultsOfSize(other) == 0)
      return other;
  return likeliest;
}

} // namespace clscope::analysis
