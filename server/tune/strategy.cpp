#include "server/tune/strategy.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace clscope::tuning {
namespace {

/// The model is fitted to at most this many variants, and asked about at most that many.
constexpr size_t mostFitted = 160;
constexpr size_t mostPredicted = 1500;
constexpr size_t fewestFitted = 5;

/// The search ends when it expects fewer than this many untried variants to be clearly faster.
constexpr double acceptedRisk = 0.1;
constexpr double clearlyFaster = 0.97;

/// Zero for the best, and flat far above it: how slow the hopeless are matters little.
double costOf(double timeOverBest) {
  return std::log1p(std::log(std::min(timeOverBest, 100.0)) / 0.5);
}

} // namespace

Strategy::Strategy(std::vector<Features> variants, size_t axes)
    : variants_(std::move(variants)), axes_(axes), shuffled_(variants_.size()) {
  std::iota(shuffled_.begin(), shuffled_.end(), 0);
  std::ranges::shuffle(shuffled_, std::mt19937());
}

void Strategy::finish(size_t variant, std::optional<double> time) {
  pending_.erase(variant);
  times_[variant] = time ? std::max(*time, 1.0) : INFINITY;
}

/// The nearest variant in each direction along each axis.
std::vector<size_t> Strategy::neighboursOf(size_t variant) const {
  const Features& centre = variants_[variant];
  std::map<std::pair<size_t, float>, std::pair<float, size_t>> nearest;
  for (size_t other = 0; other < variants_.size(); ++other) {
    const Features& features = variants_[other];
    auto end = features.begin() + axes_;
    auto [at, from] = std::mismatch(features.begin(), end, centre.begin());
    if (at == end || !std::equal(at + 1, end, from + 1))
      continue;
    std::pair candidate{std::abs(*at - *from), other};
    float direction = *at < 0 ? *at : float(*at > *from);
    auto& known = nearest.try_emplace({at - features.begin(), direction}, candidate).first->second;
    known = std::min(known, candidate);
  }
  std::vector<size_t> neighbours;
  for (const auto& [way, found] : nearest)
    neighbours.push_back(found.second);
  return neighbours;
}

void Strategy::fit(const std::vector<size_t>& ranked) {
  double best = times_[ranked[0]], worst = best;
  std::vector<Features> tried, pending;
  std::vector<double> costs;
  for (size_t i = 0; i < std::min(ranked.size(), mostFitted); ++i) {
    // Of too many, the fastest half and an even sample of the others.
    size_t half = mostFitted / 2;
    size_t rank = i < half || ranked.size() <= mostFitted
                      ? i
                      : half + (i - half) * (ranked.size() - half) / half;
    if (double time = times_[ranked[rank]]; std::isfinite(time))
      worst = time;
    tried.push_back(variants_[ranked[rank]]);
    costs.push_back(costOf(std::min(times_[ranked[rank]], std::max(worst, 1.5 * best)) / best));
  }
  for (size_t variant : pending_)
    pending.push_back(variants_[variant]);
  bool relearn = ranked.size() > learntAt_ + learntAt_ / 16;
  learntAt_ = relearn ? ranked.size() : learntAt_;
  model_.fit(std::move(tried), std::move(costs), pending, relearn);
}

std::optional<Strategy::Choice> Strategy::choose() {
  size_t left = variants_.size() - times_.size() - pending_.size();
  if (left == 0)
    return std::nullopt;
  std::vector<size_t> candidates, ranked;
  for (size_t i = 0; candidates.size() < std::min(left, mostPredicted); ++i)
    if (size_t variant = shuffled_[(i + times_.size() / 8 * mostPredicted) % shuffled_.size()];
        !started(variant))
      candidates.push_back(variant);
  for (const auto& [variant, time] : times_)
    ranked.push_back(variant);
  std::ranges::sort(ranked, {},
                    [&](size_t variant) { return std::pair(times_[variant], variant); });
  if (ranked.size() < fewestFitted || !std::isfinite(times_[ranked[0]]))
    return Choice{candidates[0], false};

  fit(ranked);
  auto mostPromising = [&](const std::vector<size_t>& among, double& expectedWinners) {
    std::pair<double, size_t> best{-1, 0};
    for (size_t variant : among) {
      Prediction prediction = model_.predict(variants_[variant]);
      expectedWinners += prediction.chanceBelow(costOf(clearlyFaster));
      best = std::max(best, {prediction.expectedGainBelow(0), variant});
    }
    return best;
  };
  std::vector<size_t> neighbours = neighboursOf(ranked[0]);
  neighbours.append_range(neighboursOf(ranked[1]));
  std::erase_if(neighbours, [&](size_t variant) { return started(variant); });
  double expectedWinners = 0, unused = 0;
  auto anywhere = mostPromising(candidates, expectedWinners);
  auto nearby = mostPromising(neighbours, unused);
  expectedWinners *= double(left) / double(candidates.size());

  // The model is not trusted until it has seen a fair sample, nor about the leaders' neighbours.
  size_t fairSample = std::max(12 + 3 * axes_, std::min<size_t>(variants_.size() / 3, 48));
  if (expectedWinners > acceptedRisk || ranked.size() < fairSample)
    return Choice{std::max(anywhere, nearby).second, false};
  return Choice{(neighbours.empty() ? anywhere : nearby).second, neighbours.empty()};
}

} // namespace clscope::tuning
