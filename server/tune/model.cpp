#include "server/tune/model.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace clscope::tuning {
namespace {

constexpr double usualWeight = 1.2;
constexpr double usualNoise = 0.02;

double dot(const std::vector<double>& shorter, const std::vector<double>& longer) {
  return std::transform_reduce(shorter.begin(), shorter.end(), longer.begin(), 0.0);
}

} // namespace

double Prediction::chanceBelow(double level) const {
  return 0.5 * std::erfc((mean - level) / deviation / std::numbers::sqrt2);
}

double Prediction::expectedGainBelow(double level) const {
  double z = (level - mean) / deviation;
  return (level - mean) * chanceBelow(level) +
         deviation * std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
}

/// Matérn 3/2, since times have cliffs that a smoother kernel would refuse to believe.
double CostModel::correlation(const Features& a, const Features& b) const {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    double gap = std::min(std::abs(a[i] - b[i]), 1.0F) * weights_[i];
    sum += gap * gap;
  }
  double distance = std::sqrt(3 * sum);
  return (1 + distance) * std::exp(-distance);
}

std::vector<double> CostModel::project(const Features& features) const {
  std::vector<double> x;
  x.reserve(factor_.size() + 1);
  for (size_t i = 0; i < factor_.size(); ++i)
    x.push_back((correlation(features, rows_[i]) - dot(x, factor_[i])) / factor_[i][i]);
  return x;
}

/// With no cost, the row takes the one that is predicted for it.
void CostModel::addRow(const Features& features, const double* cost) {
  std::vector<double> row = project(features);
  double pivot = std::sqrt(std::max(1 + weights_.back() - dot(row, row), 1e-6));
  solved_.push_back(cost ? (*cost - mean_ - dot(row, solved_)) / pivot : 0);
  row.push_back(pivot);
  factor_.push_back(std::move(row));
}

double CostModel::factorise() {
  factor_.clear();
  solved_.clear();
  double score = 0;
  for (size_t i = 0; i < costs_.size(); ++i) {
    addRow(rows_[i], &costs_[i]);
    score -= std::log(factor_[i][i]);
  }
  variance_ = std::max(dot(solved_, solved_) / double(costs_.size()), 1e-8);
  for (size_t i = 0; i < weights_.size(); ++i)
    score -=
        std::pow(std::log(weights_[i] / (i + 1 < weights_.size() ? usualWeight : usualNoise)), 2) /
        2;
  return score - double(costs_.size()) / 2 * std::log(variance_);
}

void CostModel::fit(std::vector<Features> tried, std::vector<double> costs,
                    const std::vector<Features>& pending, bool relearn) {
  rows_ = std::move(tried);
  costs_ = std::move(costs);
  mean_ = std::reduce(costs_.begin(), costs_.end()) / double(costs_.size());
  if (weights_.empty()) {
    weights_.assign(rows_[0].size(), usualWeight);
    weights_.push_back(usualNoise);
  }
  double best = factorise();
  if (relearn) {
    for (double& weight : weights_) {
      for (double step : {1.6, 1 / 1.6}) {
        weight *= step;
        if (double score = factorise(); score > best) {
          best = score;
          break;
        }
        weight /= step;
      }
    }
    factorise();
  }
  for (const Features& features : pending)
    addRow(rows_.emplace_back(features), nullptr);
}

Prediction CostModel::predict(const Features& features) const {
  std::vector<double> x = project(features);
  return {mean_ + dot(x, solved_),
          std::sqrt(variance_ * std::max(1 + weights_.back() - dot(x, x), 1e-6))};
}

} // namespace clscope::tuning
