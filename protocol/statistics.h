#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace clscope {

/// Order statistics of some times, of which there is at least one.
class Samples {
public:
  explicit Samples(std::vector<uint64_t> times) : sorted_(std::move(times)) {
    std::ranges::sort(sorted_);
  }

  uint64_t quantile(double fraction) const {
    double position = fraction * double(sorted_.size() - 1);
    auto below = size_t(position);
    uint64_t next = sorted_[std::min(below + 1, sorted_.size() - 1)];
    return sorted_[below] + uint64_t((position - double(below)) * double(next - sorted_[below]));
  }
  uint64_t median() const { return quantile(0.5); }

  /// Whether the median's 95% confidence interval, from ranks alone, is within 1% of it.
  bool stable() const {
    if (sorted_.size() < 10)
      return false;
    double reach = 0.98 / std::sqrt(double(sorted_.size()));
    return quantile(0.5 + reach) - quantile(0.5 - reach) <= median() / 50;
  }

private:
  std::vector<uint64_t> sorted_;
};

} // namespace clscope
