#pragma once

#include "protocol/messages/compare.h"

namespace clscope {

/// `measured` alone can win. `stopped` took so long that it was ended, as one that hangs is.
/// `unfit` is beyond the device's limits, and `unbuildable` was rejected by the compiler.
CLSCOPE_ENUM(VariantStatus, measured, wrong, crashed, stopped, unfit, unbuildable)

struct Variant {
  /// The swept macros. Whole numbers are numbers.
  std::map<std::string, Json> defines;
  std::vector<uint64_t> global;
  /// Empty where the driver chose.
  std::vector<uint64_t> local;
  /// Its value on each of the result's axes, as an index. Empty where the driver chose.
  std::vector<uint32_t> position;
  VariantStatus status = VariantStatus::measured;
  /// Zero unless measured.
  uint64_t medianNs = 0;
  uint32_t launches = 0;
  /// How long into its search it had been tried.
  uint64_t triedAtNs = 0;
  /// Whether it was timed again at the end, taking turns with the others that were close.
  bool finalist = false;
  /// Whether it could not be told from the best. The best itself is not marked.
  bool tied = false;
  /// Why it was not measured.
  std::optional<std::string> reason;
};
CLSCOPE_FIELDS(Variant, defines, global, local, position, status, medianNs, launches, triedAtNs,
               finalist, tied, reason)

/// A swept macro, or local_x, local_y or local_z.
struct TuningAxis {
  std::string name;
  std::vector<std::string> values;
};
CLSCOPE_FIELDS(TuningAxis, name, values)

/// Why the search ended: nothing was left, nothing left was likely to win, or time was up.
CLSCOPE_ENUM(SearchEnd, exhausted, converged, budget)

/// `launch` is the winner's.
struct TuneResult : PlanResult {
  Origin origin = Origin::measured;
  Variant best;
  /// The variant whose outputs the others must match.
  Variant reference;
  /// Of the best over the reference.
  SpeedUp speedUp;
  std::vector<TuningAxis> axes;
  /// Those that were tried: the best, the other measured ones from fastest to slowest, the rest.
  std::vector<Variant> variants;
  /// Counts of variants: all that the axes span, those that a constraint or a work-group limit
  /// rules out, those that the search did not reach, and those taken from an unfinished search.
  uint64_t combinations = 0;
  uint64_t excluded = 0;
  uint64_t untried = 0;
  uint64_t resumed = 0;
  SearchEnd end = SearchEnd::exhausted;
  uint64_t elapsedNs = 0;
  /// How each output was held against the reference's, by name.
  std::map<std::string, Tolerance> tolerances;
  /// The run file that now holds the winner.
  std::optional<std::string> written;
  std::vector<std::string> caveats;
};
CLSCOPE_FIELDS_WITH_BASE(TuneResult, PlanResult, origin, best, reference, speedUp, axes, variants,
                         combinations, excluded, untried, resumed, end, elapsedNs, tolerances,
                         written, caveats)

/// Here `budget` bounds the whole search, and `saveLaunch` receives the winner.
struct TuneRequest : Launch {
  static constexpr auto method = "opencl/tune";
  using Result = TuneResult;
  std::map<std::string, Json> sweep;
  std::vector<std::string> constraints;
  std::optional<std::string> globalFormula;
  std::optional<std::string> localFormula;
  std::vector<std::string> ignore;
  std::vector<std::string> targets;
  std::optional<uint32_t> jobs;
  std::optional<bool> exhaustive;
  std::optional<bool> fresh;
  std::optional<bool> write;

  static constexpr FieldHelp help[] = {
      {"sweep", "Values to try, as a list or as \"1,2,4\", for a macro or for local_x, _y or _z."},
      {"constraints", "C expressions over the swept names, which a variant must satisfy."},
      {"globalFormula", "In place of `global`, sizes such as \"n/WORK,512\"."},
      {"localFormula", "In place of `local`, sizes such as \"TILE,TILE\"."},
      {"ignore", "Buffers that may differ between variants, such as scratch space."},
      {"targets", "In place of `target`, machines with the same device to spread the work over."},
      {"jobs", "Builds at once on each target. By default, one for each local core, up to 8."},
      {"exhaustive", "Try every variant, even those that are unlikely to win."},
      {"fresh", "Start again, in place of resuming an unfinished search."},
      {"write", "Put the winner in the run file that `source` names."}};
};
CLSCOPE_FIELDS_WITH_BASE(TuneRequest, Launch, sweep, constraints, globalFormula, localFormula,
                         ignore, targets, jobs, exhaustive, fresh, write)

} // namespace clscope
