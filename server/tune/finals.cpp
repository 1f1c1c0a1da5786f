#include "server/tune/finals.h"

#include "protocol/statistics.h"
#include "server/compare/interval.h"

#include <fmt/format.h>

#include <list>

namespace clscope::tuning {
namespace {

constexpr size_t mostFinalists = 10;
constexpr size_t fewestRounds = 6, mostRounds = 40;
/// Closer than this is a tie, however sure the measurement.
constexpr double negligible = 0.01;
constexpr auto never = Clock::time_point::max();

struct Finalist {
  Attempt& attempt;
  KernelCall call;
  Times times;
  /// The logarithm of a time from the fast end of each round.
  std::vector<double> rounds;
  bool racing = true;

  /// How much slower than `other` it was in the rounds that both ran.
  LogRatio over(const Finalist& other) const {
    std::vector<double> gaps;
    for (size_t i = 0; i < std::min(rounds.size(), other.rounds.size()); ++i)
      gaps.push_back(rounds[i] - other.rounds[i]);
    TrimmedMean gap(gaps);
    return {gap.mean, criticalValue(gap.degreesOfFreedom) * std::sqrt(gap.variance)};
  }
  bool slowerThan(const Finalist& other) const {
    LogRatio gap = over(other);
    return gap.low() > 0 && gap.centre > negligible;
  }
};

bool measured(const Attempt& attempt) { return attempt.variant.status == VariantStatus::measured; }

/// Runs `work`, and marks the variant if that rejects it.
bool survives(Variant& variant, const auto& work) {
  try {
    work();
    return true;
  } catch (const Rejected& rejected) {
    variant.status = rejected.status;
    variant.reason = rejected.reason;
    variant.medianNs = 0;
    return false;
  }
}

/// The fastest, the reference, and each target's fastest, since one target may run slow.
std::list<Finalist> admit(Session& session, Trials& trials, std::vector<Attempt>& attempts) {
  std::ranges::sort(attempts, {}, &Attempt::scoreNs);
  std::list<Finalist> finalists;
  std::set<uint32_t> targets;
  for (Attempt& attempt : attempts) {
    if (!measured(attempt))
      continue;
    double behind = finalists.empty() ? 1
                                      : double(attempt.scoreNs + 1) /
                                            double(finalists.front().attempt.scoreNs + 1);
    bool close = finalists.size() < mostFinalists && behind < (finalists.size() < 3 ? 1.5 : 1.25);
    if (!close && attempt.index != 0 && (targets.contains(attempt.target) || behind > 2))
      continue;
    survives(attempt.variant, [&] {
      KernelCall call = trials.build(session, attempt.variant, never);
      trials.check(session, call, never);
      finalists.push_back({attempt, call});
      targets.insert(attempt.target);
    });
  }
  return finalists;
}

const Finalist& leaderOf(const std::list<Finalist>& finalists) {
  const Finalist* leader = nullptr;
  for (const Finalist& finalist : finalists)
    if (finalist.racing && (!leader || finalist.over(*leader).centre < 0))
      leader = &finalist;
  return *leader;
}

void race(Session& session, Trials& trials, std::list<Finalist>& finalists,
          Clock::time_point until) {
  for (size_t round = 1; round <= mostRounds && !finalists.empty(); ++round) {
    size_t dropped = finalists.remove_if([&](Finalist& finalist) {
      return finalist.racing && !survives(finalist.attempt.variant, [&] {
               uint64_t launches =
                   std::clamp<uint64_t>(5'000'000 / (finalist.attempt.scoreNs + 1), 1, 6);
               const auto& all = finalist.times.undisturbedNs;
               // A brief launch gains or loses by what the variant before it left in the caches.
               size_t before = all.size() + (launches > 1);
               trials.time(session, finalist.call, launches, never, finalist.times);
               finalist.rounds.push_back(
                   std::log(double(Samples({all.begin() + before, all.end()}).quantile(0.25) + 1)));
             });
    });
    // Those that lost to one that has now failed are back in the race.
    if (dropped > 0) {
      for (Finalist& finalist : finalists) {
        finalist.racing = true;
        finalist.rounds.clear();
      }
      round = 0;
    }
    // So that none always follows the same other.
    finalists.reverse();
    if (round < fewestRounds)
      continue;
    const Finalist& leader = leaderOf(finalists);
    bool settled = true;
    for (Finalist& finalist : finalists) {
      finalist.racing &= !finalist.slowerThan(leader);
      settled &= !finalist.racing || finalist.over(leader).reach < negligible;
    }
    if (settled || Clock::now() > until)
      return;
  }
}

/// Among equals, the first in the sweep's order, so that the winner does not change from run to
/// run. A size that can be written down beats the driver's choice unless that is really faster.
const Finalist& winnerOf(std::list<Finalist>& finalists) {
  bool hasOwnSize = std::ranges::any_of(finalists, [](const Finalist& finalist) {
    return finalist.racing && !finalist.attempt.variant.position.empty();
  });
  for (Finalist& finalist : finalists)
    finalist.racing &= !hasOwnSize || !finalist.attempt.variant.position.empty();
  const Finalist &leader = leaderOf(finalists), *winner = &leader;
  for (const Finalist& finalist : finalists)
    if (finalist.racing && finalist.over(leader).centre <= negligible &&
        finalist.attempt.index < winner->attempt.index)
      winner = &finalist;
  return *winner;
}

} // namespace

void holdFinals(Session& session, Trials& trials, std::vector<Attempt> attempts,
                Clock::time_point until, TuneResult& result) {
  std::list<Finalist> finalists = admit(session, trials, attempts);
  race(session, trials, finalists, until);
  const Variant& reference = std::ranges::find(attempts, 0, &Attempt::index)->variant;
  if (reference.status != VariantStatus::measured)
    fail(Blame::code, "check the reference",
         "the reference variant does not repeat its own result: " + *reference.reason,
         "clscope sanitize finds races. If the differences are expected, give --rtol or --atol, "
         "or --ignore the buffer.");

  const Finalist& winner = winnerOf(finalists);
  uint64_t bestNs = Samples(winner.times.measuredNs).median();
  if (Samples(winner.times.undisturbedNs).median() < bestNs - bestNs / 10)
    result.caveats.emplace_back("Other work kept the driver's threads waiting, so the times are "
                                "long. The ranking leaves that waiting out.");
  for (const Finalist& finalist : finalists) {
    Variant& variant = finalist.attempt.variant;
    variant.finalist = true;
    variant.tied = &finalist != &winner && !finalist.slowerThan(winner);
    variant.launches += finalist.times.measuredNs.size();
    // Through the winner, since those that left early saw only part of any drift.
    LogRatio gap = finalist.over(winner);
    variant.medianNs = std::llround(double(bestNs) * std::exp(gap.centre));
    if (finalist.attempt.index == 0)
      result.speedUp = gap.speedUp();
  }
  result.best = winner.attempt.variant;
  result.reference = reference;
  std::ranges::sort(attempts, {}, [best = winner.attempt.index](const Attempt& attempt) {
    const Variant& variant = attempt.variant;
    return std::tuple(attempt.index != best, variant.status, !variant.tied, variant.medianNs,
                      attempt.index);
  });
  for (Attempt& attempt : attempts)
    result.variants.push_back(std::move(attempt.variant));
}

} // namespace clscope::tuning
