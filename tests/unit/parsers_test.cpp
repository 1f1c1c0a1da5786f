#include "tests/fuzz/targets.h"

#include <gmock/gmock.h>

#include <random>

namespace clscope {
namespace {

/// Changes a byte, or drops, repeats or borrows a stretch.
std::string mutated(std::string text, const std::string& other, std::mt19937& random) {
  size_t at = random() % (text.size() + 1), length = random() % 12;
  switch (random() % 4) {
  case 0:
    return text.replace(at, 1, 1, char(random()));
  case 1:
    return text.erase(at, length);
  case 2:
    return text.insert(at, text.substr(at, length));
  default:
    return text.replace(at, length, other.substr(random() % other.size(), length));
  }
}

TEST(Parsers, AcceptTheirSeedsAndRefuseDamageClearly) {
  std::mt19937 random(1);
  for (const auto& [name, target] : fuzzTargets()) {
    const auto& seeds = target.seeds;
    for (const std::string& seed : seeds)
      EXPECT_TRUE(target.accepts(seed)) << name << ": " << seed;
    for (size_t trial = 0; trial < 500; ++trial) {
      std::string input = seeds[trial % seeds.size()];
      for (size_t changes = 1 + trial % 3; changes > 0; --changes)
        input = mutated(input, seeds[random() % seeds.size()], random);
      EXPECT_NO_THROW(target.accepts(input)) << name << ": " << testing::PrintToString(input);
    }
  }
}

} // namespace
} // namespace clscope
