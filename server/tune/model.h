#pragma once

#include <cstddef>
#include <vector>

namespace clscope::tuning {

/// A variant's coordinates, each from 0 to 1. Negative ones name choices that have no order.
using Features = std::vector<float>;

struct Prediction {
  double mean = 0;
  double deviation = 0;

  double chanceBelow(double level) const;
  double expectedGainBelow(double level) const;
};

/// Predicts the cost of untried variants from that of tried ones: a Gaussian process that learns
/// how much each coordinate matters.
class CostModel {
public:
  /// `pending` are being tried. They say nothing of cost, but make their surroundings less
  /// worth exploring. `relearn` spends time on the coordinates' weights.
  void fit(std::vector<Features> tried, std::vector<double> costs,
           const std::vector<Features>& pending, bool relearn);
  Prediction predict(const Features& features) const;

private:
  double correlation(const Features& a, const Features& b) const;
  /// Solves factor * x = the correlations between `features` and the rows so far.
  std::vector<double> project(const Features& features) const;
  void addRow(const Features& features, const double* cost);
  /// Factorises afresh, and returns the log of the posterior probability of the weights.
  double factorise();

  std::vector<Features> rows_;
  std::vector<double> costs_;
  double mean_ = 0;
  double variance_ = 1;
  /// One for each coordinate, and last the share of noise.
  std::vector<double> weights_;
  /// The Cholesky factor of the rows' correlations, and the costs solved against it.
  std::vector<std::vector<double>> factor_;
  std::vector<double> solved_;
};

} // namespace clscope::tuning
