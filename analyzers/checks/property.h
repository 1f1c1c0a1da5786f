#pragma once

// The properties that are proved or refuted, and what their checks share.

#include "analyzers/symbolic/behaviour.h"
#include "analyzers/symbolic/solver.h"

namespace clscope::analysis {

/// What one check makes of one behaviour.
struct Outcome {
  /// Keeps the first reason.
  void giveUp(std::string reason) {
    if (unknown.empty())
      unknown = std::move(reason);
  }
  bool refuted() const {
    return std::ranges::any_of(
        findings, [](const Finding& finding) { return finding.severity != Severity::hint; });
  }
  bool proved() const { return unknown.empty() && !refuted(); }

  /// Each without its rule.
  std::vector<Finding> findings;
  /// Why the property could not be decided everywhere.
  std::string unknown;
  /// What is to be said of a proof.
  std::string proof;
};

Outcome checkBarrierDivergence(const Kernel& kernel, const Behaviour& behaviour);
Outcome checkDataRaces(const Kernel& kernel, const Behaviour& behaviour);
Outcome checkBounds(const Kernel& kernel, const Behaviour& behaviour);
Outcome checkUninitializedReads(const Kernel& kernel, const Behaviour& behaviour);

/// A second work-item, with IDs of its own. `other` gives a term as that work-item sees it.
struct SecondItem {
  enum Place { sameGroup, otherGroup };
  /// `counters` get twins too; those left out are shared.
  SecondItem(const Behaviour& behaviour, Place place, llvm::ArrayRef<Term> counters = {});

  Substitution other;
  /// Whether it exists, and is not the first.
  Term distinct;
};

/// Whether, in one work-item, `first` comes before `second`.
Term precedes(const Event& first, Substitution& viewOfFirst, const Event& second);

/// Asks whether `fault` can happen. True if an example that satisfies `certain` was found.
/// Otherwise, unless it cannot happen, gives `outcome` the reason why that is unknown.
bool findWitness(Solver& solver, Term fault, llvm::function_ref<Term()> certain, const Event& event,
                 Outcome& outcome);

/// When an access is certain to be made at its offset, whatever values a sensible host gives to
/// unknown arguments and data. So `i < n` may be what keeps `a[i]` in bounds, but not `a[j]`.
Term certainlyMade(const Access& access, const Array& array);

/// The global ID in the solver's example, such as "19" or "(3, 1)".
std::string nameItem(const Behaviour& behaviour, Solver& solver, Substitution view = {});
/// The values of the unknown arguments that `fault` depends on, as " when n = 5", or nothing.
std::string nameArguments(const Behaviour& behaviour, Solver& solver, Term fault);

/// A fault that needs particular input data is a warning, and any other is an error.
Finding findingAt(const Event& event, Term fault, std::string message);

} // namespace clscope::analysis
