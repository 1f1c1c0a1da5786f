#pragma once

#include "analyzers/symbolic/term.h"

namespace clscope::analysis {

/// Asks Z3 whether a condition can hold. Effort is counted in the solver's own steps, so that a
/// verdict does not depend on how busy the machine is.
class Solver {
public:
  enum Answer { never, possible, gaveUp };

  Solver();
  ~Solver();

  Answer check(Term condition);
  /// In the example that the last check found.
  int64_t valueOf(Term term);
  bool exhausted() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace clscope::analysis
