#pragma once

#include "server/tune/model.h"

#include <cstdint>
#include <map>
#include <optional>
#include <set>

namespace clscope::tuning {

/// Chooses which variant to try next, and says when the rest are unlikely to win. It knows only
/// coordinates and times, and is the same from run to run for the same times.
class Strategy {
public:
  /// The first `axes` coordinates are the sweep's own; any others are derived from them.
  Strategy(std::vector<Features> variants, size_t axes);

  struct Choice {
    size_t variant;
    /// Whether neither it nor any other untried variant is likely to be clearly faster.
    bool converged;
  };
  /// Unset if every variant has been started.
  std::optional<Choice> choose();

  void start(size_t variant) { pending_.insert(variant); }
  void abandon(size_t variant) { pending_.erase(variant); }
  /// With no time, it cannot win.
  void finish(size_t variant, std::optional<double> time);

  size_t pending() const { return pending_.size(); }
  size_t finished() const { return times_.size(); }

private:
  bool started(size_t variant) const {
    return times_.contains(variant) || pending_.contains(variant);
  }
  void fit(const std::vector<size_t>& ranked);
  std::vector<size_t> neighboursOf(size_t variant) const;

  std::vector<Features> variants_;
  size_t axes_;
  std::vector<size_t> shuffled_;
  /// Infinite for those that cannot win.
  std::map<size_t, double> times_;
  std::set<size_t> pending_;
  CostModel model_;
  size_t learntAt_ = 0;
};

} // namespace clscope::tuning
