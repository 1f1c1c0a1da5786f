#pragma once

#include "server/tune/space.h"
#include "server/tune/strategy.h"

#include <filesystem>
#include <fstream>

namespace clscope::tuning {

/// What the search learnt of one variant.
struct Attempt {
  /// Into the space's points.
  uint64_t index = 0;
  Variant variant;
  /// A time from the fast end, since noise only ever lengthens a launch.
  uint64_t scoreNs = 0;
  /// Into the request's targets.
  uint32_t target = 0;
};
CLSCOPE_FIELDS(Attempt, index, variant, scoreNs, target)

/// Hands out variants and gathers what comes of them, also in a journal, from which an unfinished
/// search resumes. Thread-safe.
class Search {
public:
  Search(const Context& context, const Space& space, const std::filesystem::path& journal,
         bool exhaustive, Clock::time_point start, Clock::time_point deadline);

  /// Unset when the search is over. Waits while that depends on variants that are being tried.
  std::optional<size_t> take();
  void record(Attempt attempt);
  /// Makes a variant that was taken available again.
  void giveBack(size_t index);
  uint64_t bestScoreNs();

  /// These are for when no variant is being tried.
  const std::vector<Attempt>& attempts() const { return attempts_; }
  std::optional<SearchEnd> end() const { return end_; }
  size_t resumed() const { return resumed_; }

private:
  void add(const Attempt& attempt);
  bool restIsCheap() const;

  const Context& context_;
  size_t size_;
  bool exhaustive_;
  Clock::time_point start_, deadline_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  Strategy strategy_;
  std::ofstream journal_;
  std::vector<Attempt> attempts_;
  size_t resumed_ = 0;
  bool referenceTaken_ = false;
  uint64_t bestScoreNs_ = UINT64_MAX;
  std::optional<SearchEnd> end_;
};

} // namespace clscope::tuning
