#include "protocol/failure.h"
#include "server/roofline/roofline.h"
#include "server/tune/expression.h"
#include "server/tune/strategy.h"

#include <gmock/gmock.h>

#include <random>

namespace clscope::tuning {
namespace {

Number valueOf(const std::string& text) {
  return evaluate(text, [](const std::string& name) { return name == "A" ? 12 : 0; });
}

TEST(Expression, FollowsC) {
  std::pair<const char*, Number> cases[] = {{"1 + 2 * A", 25},
                                            {"A - 4 - 2", 6},
                                            {"1 << 2 <= A & 3 | 4", 5},
                                            {"-A / 5", -2},
                                            {"!(A % 4) && A != 0x10u", 1},
                                            {"B == 0 || A % B == 0", 1},
                                            {"B ? A / B : max(A, 20)", 20},
                                            {"round_up(A, 5) + ceil_div(A, 5)", 18},
                                            {"A / B + 1", {}},
                                            {"(1 << 62) * 4", {}}};
  for (const auto& [text, value] : cases)
    EXPECT_EQ(valueOf(text), value) << text;
  for (const char* text : {"", "A +", "(A", "A B", "1.5", "3x", "min(A)", "A = 1"})
    EXPECT_THROW(valueOf(text), Error) << text;
}

TEST(Strategy, FindsTheBottomOfANoisyValleyFromFewVariants) {
  std::vector<Features> grid;
  for (int a = 0; a < 6; ++a)
    for (int b = 0; b < 6; ++b)
      for (int c = 0; c < 6; ++c)
        grid.push_back({float(a) / 5, float(b) / 5, float(c) / 5});
  auto timeOf = [](const Features& f) {
    return 1000 * (1 + 3 * std::abs(f[0] + f[1] - 1) + std::abs(f[1] - 0.4) + f[2] * f[0]);
  };
  Strategy strategy(grid, 3);
  std::mt19937 noise;
  double best = INFINITY;
  for (auto choice = strategy.choose(); choice && !choice->converged; choice = strategy.choose()) {
    const Features& features = grid[choice->variant];
    bool works = features[0] < 1;
    best = works ? std::min(best, timeOf(features)) : best;
    strategy.finish(choice->variant,
                    works ? std::optional(timeOf(features) + noise() % 20) : std::nullopt);
  }
  EXPECT_NEAR(best, 1000, 1);
  EXPECT_LT(strategy.finished(), grid.size() / 3);
}

TEST(Roofline, TakesTheLowerRoof) {
  DevicePeaks peaks{Origin::measured, 100e9, 1000e9, 500e9};
  Work streaming{.floatOperations = 2000,
                 .bytesRead = {{"global", 8000}, {"local", 1 << 20}},
                 .bytesWritten = {{"image", 2000}}};
  Roofline place = placeOnRoofline(peaks, streaming, 125);
  EXPECT_EQ(place.bound, RooflineBound::memory);
  EXPECT_DOUBLE_EQ(*place.intensity, 0.2);
  EXPECT_DOUBLE_EQ(place.fraction, 0.8);

  place = placeOnRoofline(peaks, {.integerOperations = 50'000}, 1000);
  EXPECT_EQ(place.bound, RooflineBound::arithmetic);
  EXPECT_FALSE(place.floatingPoint || place.intensity);
  EXPECT_DOUBLE_EQ(place.fraction, 0.1);
}

} // namespace
} // namespace clscope::tuning
