#include "server/compare/timing.h"

#include "protocol/statistics.h"
#include "server/compare/interval.h"

#include <fmt/format.h>

namespace clscope {
namespace {

/// Launches of one run share a clock speed, a place in memory and their neighbours on the machine,
/// so they agree far better than runs do. These deviations between runs are assumed for a quiet
/// machine.
constexpr double quietCpu = 0.02, quietDevice = 0.01;
constexpr size_t enoughRuns = 3;

struct LogTime {
  double mean = 0;
  double variance = 0;
  /// Where the variance is assumed, not estimated.
  double degreesOfFreedom = 1e6;
  double contention = 0;
};

/// How far the logarithm of this run's median may be from another run's. More launches do not
/// shrink it: a machine that spread them out may as well have shifted them all.
double assumedVariance(const SavedResult& run) {
  Samples samples(run.time->samplesNs);
  double floor = !run.device || run.device->type == DeviceType::cpu ? quietCpu : quietDevice;
  auto aboveQuartile = [&](uint64_t ns) {
    return std::abs(std::log(double(ns + 1) / double(samples.quantile(0.25) + 1)));
  };
  // A slow tail of launches that waited for a core is accounted for elsewhere.
  double spread = std::min(aboveQuartile(samples.quantile(0.75)),
                           2 * aboveQuartile(run.time->medianNs - run.time->contendedNs)) /
                  1.35;
  double count = double(run.time->samplesNs.size());
  // Too few launches cannot show their spread.
  double unseen = count < 5 ? 0.1 / count : 0;
  double tick =
      run.device ? double(run.device->timerResolutionNs) / double(samples.median() + 1) / 2 : 0;
  return floor * floor + spread * spread + unseen * unseen + tick * tick;
}

/// The logarithm of how much other work on the machine lengthened the run.
double contentionOf(const SavedResult& run) {
  double share = double(run.time->contendedNs) / double(run.time->medianNs + 1);
  return -std::log(1 - std::min(share, 0.99));
}

LogTime logTimeOf(const std::vector<SavedResult>& runs, ComparedSide& side) {
  std::vector<double> logs, contentions;
  double assumed = 0, count = double(runs.size());
  for (const SavedResult& run : runs) {
    logs.push_back(std::log(double(std::max<uint64_t>(run.time->medianNs, 1))) - contentionOf(run));
    contentions.push_back(contentionOf(run));
    assumed += assumedVariance(run) / count;
    side.samplesNs.append_range(run.time->samplesNs);
  }
  TrimmedMean seen(logs);
  side.medianNs = std::llround(std::exp(seen.mean));
  double contention = TrimmedMean(contentions).mean;
  if (runs.size() < enoughRuns)
    return {.mean = seen.mean,
            .variance = std::max(assumed / count, seen.variance),
            .contention = contention};
  // Runs made one after another still share the hour's temperature.
  return {seen.mean, seen.variance + quietDevice * quietDevice / 4, seen.degreesOfFreedom,
          contention};
}

} // namespace

void compareTimes(const SavedRuns& before, const SavedRuns& after, CompareResult& result) {
  LogTime a = logTimeOf(before.runs, result.before), b = logTimeOf(after.runs, result.after);
  double variance = a.variance + b.variance;
  // Welch's approximation.
  double freedom =
      variance * variance /
      (a.variance * a.variance / a.degreesOfFreedom + b.variance * b.variance / b.degreesOfFreedom);
  // Taking out the waits errs by up to a tenth of them, but mostly alike where they are alike.
  double waits = std::max(a.contention, b.contention);
  double doubt =
      std::max(std::min(std::abs(a.contention - b.contention) / 2, waits / 10), waits / 50);
  LogRatio gain{a.mean - b.mean, criticalValue(freedom) * std::sqrt(variance + doubt * doubt)};
  auto [ratio, low, high] = *(result.speedUp = gain.speedUp());
  result.change = low > 1    ? TimeChange::faster
                  : high < 1 ? TimeChange::slower
                             : TimeChange::indistinct;
  auto longer = [](double speedUp) { return 100 * (1 / speedUp - 1); };
  result.summary =
      low > 1    ? fmt::format("{:.2f}× as fast (99% interval {:.2f} to {:.2f})", ratio, low, high)
      : high < 1 ? fmt::format("{:.1f}% slower (99% interval {:.1f}% to {:.1f}%)", longer(ratio),
                               longer(high), longer(low))
                 : fmt::format("No difference beyond noise: the time changed by {:+.1f}% (99% "
                               "interval {:+.1f}% to {:+.1f}%)",
                               longer(ratio), longer(high), longer(low));
  bool estimated = std::min(before.runs.size(), after.runs.size()) >= enoughRuns;
  result.basis = estimated ? "The interval is measured from the spread between runs."
                           : "The noise between runs is modelled from the spread within each. With "
                             "three or more runs on each side, in a folder, it is measured.";
  if (waits > 0.1) {
    result.origin = Origin::modelled;
    result.warnings.emplace_back("Other work on the machine kept the driver's threads waiting. The "
                                 "times here are modelled: they leave that waiting out.");
  }
  if (result.change == TimeChange::indistinct && gain.reach > 0.15)
    result.warnings.emplace_back("The runs are so noisy that a large change could be hidden. Use a "
                                 "quieter machine, or more runs.");
}

} // namespace clscope
