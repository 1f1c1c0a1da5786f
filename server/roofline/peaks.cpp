#include "protocol/statistics.h"
#include "server/roofline/roofline.h"
#include "server/workspace/cache.h"

#include <fmt/format.h>

#include <bit>
#include <fstream>

namespace clscope {
namespace {

constexpr uint64_t stepsPerRound = 48, readsPerItem = 16;

// OpenCL C 1.1 of the embedded profile. Every lane starts from memory and may be stored, so that
// no compiler can drop or merge any; none is stored, since the sum is never what it is tested for.
// There are as many independent chains as hide the latency and still fit in registers.
constexpr auto source = R"(
#define FOUR(f) f(0) f(1) f(2) f(3)
#if defined(__AVX512F__)
#define EACH(f) FOUR(f) f(4) f(5) f(6) f(7)
#define ROUND(x) x x x x x x
#elif ON_CPU
#define EACH(f) FOUR(f) f(4) f(5)
#define ROUND(x) x x x x x x x x
#else
#define EACH(f) FOUR(f)
#define ROUND(x) x x x x x x x x x x x x
#endif
#define START(i) x##i = data[get_local_id(0) + i];
#define STEP(i) x##i = x##i * x##i + add;
#define SUM(i) add += x##i;
#define ARITHMETIC(name, Vector) \
  __kernel void name(__global const Vector* data, __global Vector* out, int rounds) { \
    Vector add = data[0], x0, x1, x2, x3, x4, x5, x6, x7; \
    EACH(START) \
    for (int round = 0; round < rounds; ++round) { ROUND(EACH(STEP)) } \
    EACH(SUM) \
    if (any(add == data[1])) *out = add; \
  }
ARITHMETIC(floats, Floats)
ARITHMETIC(integers, Integers)

#define READ(i) sum += *data; data += stride;
__kernel void reads(__global const Floats* data, __global Floats* out, int stride) {
  size_t id = get_global_id(0);
  data += (id & -(size_t)stride) * 16 + (id & (stride - 1));
  Floats sum = 0;
  FOUR(READ) FOUR(READ) FOUR(READ) FOUR(READ)
  if (any(sum == 0)) *out = sum;
}
)";

struct StoredPeaks : DevicePeaks {
  /// Peaks that other work kept low must not stay for good, so they are measured a few more times.
  uint32_t triesLeft = 3;
};
CLSCOPE_FIELDS_WITH_BASE(StoredPeaks, DevicePeaks, triesLeft)

class Meter {
public:
  explicit Meter(Session& session)
      : session_(session), onCpu_(session.device().type == DeviceType::cpu),
        lanes_(onCpu_ ? 16 : 4),
        program_(std::make_shared<ProgramText>(
            fmt::format("#define ON_CPU {}\ntypedef float{} Floats;\ntypedef uint{} Integers;{}",
                        int(onCpu_), lanes_, lanes_, source),
            CompileOptions())) {
    for (const BuiltKernel& kernel : session.build(*program_).kernels)
      group_ = std::min(group_, std::bit_floor(std::max<uint64_t>(kernel.maxWorkGroupSize, 1)));
  }

  double operationsPerSecond(const char* kernel) {
    uint64_t items = group_ * std::max(session_.device().computeUnits, 1U) * (onCpu_ ? 8 : 64);
    uint64_t bytes = (group_ + 8) * 4 * lanes_;
    // Long enough to dwarf the launch, and short enough that some launches are not interrupted.
    constexpr double wantedNs = 4e6;
    int32_t rounds = 8;
    for (double ns = 0; rounds < 1 << 20; rounds = int32_t(rounds * std::min(wantedNs / ns, 64.0)))
      if (ns = Samples(times(kernel, items, bytes, rounds, 3).executedNs).quantile(0) + 1;
          ns > wantedNs / 2)
        break;
    return rateOf(2.0 * double(stepsPerRound * lanes_ * items) * rounds,
                  times(kernel, items, bytes, rounds, 30));
  }

  double bytesPerSecond() {
    const Device& device = session_.device();
    uint64_t bytes = std::bit_floor(std::min<uint64_t>(
        {device.maxBufferBytes, device.globalMemoryBytes / 16, onCpu_ ? 128U << 20 : 1U << 30}));
    uint64_t items = bytes / (readsPerItem * 4 * lanes_);
    // Some devices prefer a few long streams, and others many short ones.
    double best = 0;
    for (uint64_t stride : {onCpu_ ? 1 : items, group_})
      best =
          std::max(best, rateOf(double(bytes), times("reads", items, bytes, int32_t(stride), 12)));
    return best;
  }

  bool disturbed = false;

private:
  Launched times(const char* kernel, uint64_t items, uint64_t bytes, int32_t number,
                 uint32_t launches) {
    auto bytesOf = [](auto value) {
      return std::string(reinterpret_cast<char*>(&value), sizeof value);
    };
    // With 0.1, x * x + 0.1 settles, and so is never infinite or subnormal.
    return session_.launch({{{items}, {group_}},
                            program_,
                            kernel,
                            {{{"data", ParameterKind::global, bytes, bytesOf(0.1F)}},
                             {{"out", ParameterKind::global, 4 * lanes_, bytesOf(0.0F)}},
                             {{"number", ParameterKind::value, 0, bytesOf(number)}}},
                            {.count = launches},
                            60});
  }

  /// On a busy CPU every launch may have waited for a core, so even the fastest can be too slow.
  double rateOf(double amount, const LaunchTimes& times) {
    Samples samples(times.executedNs);
    uint64_t fastest = std::min(samples.quantile(0), Samples(times.undisturbedNs).median());
    disturbed |= samples.median() > fastest * 5 / 4;
    return amount * 1e9 / double(fastest + 1);
  }

  Session& session_;
  bool onCpu_;
  uint64_t lanes_;
  std::shared_ptr<const ProgramText> program_;
  uint64_t group_ = 256;
};

std::filesystem::path fileOf(const Session& session) {
  return cachePath("peaks/" + hashOf(session.deviceKey() + session.device().driverVersion +
                                     std::to_string(session.device().computeUnits) + source));
}

DevicePeaks improve(Session& session, StoredPeaks peaks) {
  session.context().progress("measuring the device's peaks");
  Meter meter(session);
  auto raise = [](double& peak, double seen) { peak = std::max(peak, seen); };
  raise(peaks.floatOperationsPerSecond, meter.operationsPerSecond("floats"));
  raise(peaks.integerOperationsPerSecond, meter.operationsPerSecond("integers"));
  raise(peaks.bytesPerSecond, meter.bytesPerSecond());
  peaks.triesLeft = meter.disturbed ? peaks.triesLeft - 1 : 0;
  std::ofstream(fileOf(session)) << dumpJson(encode(peaks));
  return peaks;
}

} // namespace

DevicePeaks measurePeaks(Session& session) { return improve(session, {}); }

DevicePeaks peaksOf(Session& session) {
  // A file that is missing or half written is not an object.
  Json json = Json::parse(std::ifstream(fileOf(session)), nullptr, false);
  auto stored =
      json.is_object() ? decode<StoredPeaks>(json, fileOf(session).string()) : StoredPeaks();
  return stored.triesLeft == 0 ? stored : improve(session, stored);
}

} // namespace clscope
