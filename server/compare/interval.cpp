#include "server/compare/interval.h"

#include <boost/math/distributions/students_t.hpp>

namespace clscope {

SpeedUp LogRatio::speedUp() const { return {std::exp(centre), std::exp(low()), std::exp(high())}; }

/// Yuen's standard error, from the values with their extremes pulled in.
TrimmedMean::TrimmedMean(std::vector<double> values) {
  std::ranges::sort(values);
  size_t cut = values.size() / 5, kept = values.size() - 2 * cut;
  mean = std::reduce(values.begin() + cut, values.end() - cut) / double(kept);
  degreesOfFreedom = double(kept - 1);
  std::fill_n(values.begin(), cut, values[cut]);
  std::fill_n(values.rbegin(), cut, values[cut + kept - 1]);
  double centre = std::reduce(values.begin(), values.end()) / double(values.size());
  for (double value : values)
    variance +=
        (value - centre) * (value - centre) / double(kept) / std::max(degreesOfFreedom, 1.0);
}

double criticalValue(double degreesOfFreedom) {
  return quantile(boost::math::students_t(std::max(degreesOfFreedom, 1.0)), 0.995);
}

} // namespace clscope
