#pragma once

#include "protocol/messages/compare.h"

namespace clscope {

/// An estimate of the logarithm of a ratio of times.
struct LogRatio {
  double centre = 0;
  /// Half the width of its 99% confidence interval.
  double reach = 0;

  double low() const { return centre - reach; }
  double high() const { return centre + reach; }
  SpeedUp speedUp() const;
};

/// A mean that ignores the highest and lowest fifth, since one interruption can double a time.
struct TrimmedMean {
  explicit TrimmedMean(std::vector<double> values);
  double mean = 0;
  /// Of the mean. Zero if there is one value.
  double variance = 0;
  double degreesOfFreedom = 0;
};

/// How many standard errors a 99% confidence interval reaches.
double criticalValue(double degreesOfFreedom);

} // namespace clscope
