#include "analyzers/checks/verify.h"

#include "analyzers/checks/property.h"
#include "analyzers/symbolic/scenarios.h"

namespace clscope::analysis {
namespace {

using Check = Outcome (*)(const Kernel&, const Behaviour&);

constexpr auto onlyIfSmall = "is safe only in a small launch, and the global size was not given";

/// How many of the properties that a group of another size could restore are refuted.
size_t faultsOfSize(const Verification& verification) {
  return llvm::count_if(verification.verdicts, [](const PropertyVerdict& verdict) {
    return verdict.status == ProofStatus::refuted && verdict.property != "barrier-divergence";
  });
}

/// Verifies a kernel for one size of work-group.
class Verifier {
public:
  Verifier(const Kernel& kernel, const Extent& local)
      : kernel_(kernel), local_(local),
        result_{.behaviour = execute(kernel, scenarioFor(kernel, local, Scale::large))} {
    if (!pitchesOf(result_.behaviour).empty())
      result_.withValues = executeWith(Values::alike);
  }

  /// Stops, with the result incomplete, once `limit` of the properties are refuted.
  Verification run(size_t limit) && {
    auto goesOn = [&] { return faultsOfSize(result_) < limit; };
    decideSizes("out-of-bounds", checkBounds);
    if (goesOn())
      decideSizes("uninitialized-read", checkUninitializedReads);
    if (goesOn())
      decideRaces(decideDivergence());
    std::ranges::reverse(result_.verdicts);
    return std::move(result_);
  }

private:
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
              onlyIfSmall);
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

  /// If no index tells groups apart, there is one group. With several dimensions, a constant pitch
  /// is how wide the launch is.
  bool mayBeForSmallLaunch(const Behaviour& behaviour) const {
    auto isSpread = [](const Access& access) { return access.offset.has(onGroup); };
    auto writesSpread = [&](const Access& access) { return access.writes && isSpread(access); };
    return kernel_.facts.global.empty() && (llvm::none_of(behaviour.accesses, isSpread) ||
                                            (llvm::count(kernel_.usesDimension, true) > 1 &&
                                             llvm::any_of(behaviour.accesses, writesSpread)));
  }

  void decideRaces(ProofStatus barriers) {
    const Behaviour& behaviour = result_.withValues ? *result_.withValues : result_.behaviour;
    Outcome outcome;
    if (barriers != ProofStatus::refuted)
      outcome = checkDataRaces(kernel_, behaviour);
    if (barriers != ProofStatus::proved)
      outcome.giveUp("a barrier may not be reached by the whole group");
    if (result_.verdicts.front().status == ProofStatus::refuted)
      outcome.giveUp("an access that is out of bounds may land anywhere");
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
    if (auto rows = withGroupPerRow(kernel_, behaviour.scenario); rows && outcome.refuted())
      confirm(outcome, checkDataRaces(kernel_, execute(kernel_, *rows)),
              "races unless one group spans each row, and the global size was not given");
    if (outcome.refuted() && mayBeForSmallLaunch(behaviour)) {
      Scenario small = scenarioFor(kernel_, local_, Scale::oneGroup);
      small.values = behaviour.scenario.values;
      confirm(outcome, checkDataRaces(kernel_, execute(kernel_, small)), onlyIfSmall);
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

} // namespace

Verification verify(const Kernel& kernel) {
  std::vector<Extent> sizes = likelyGroupSizes(kernel);
  Verification best = Verifier(kernel, sizes[0]).run(SIZE_MAX);
  // Faults that another size of group avoids only show that the first guess was wrong.
  for (const Extent& size : llvm::drop_begin(sizes))
    if (size_t faults = faultsOfSize(best); faults > 0)
      if (Verification other = Verifier(kernel, size).run(faults); faultsOfSize(other) < faults)
        best = std::move(other);
  return best;
}

} // namespace clscope::analysis
