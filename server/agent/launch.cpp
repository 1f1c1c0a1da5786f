#include "protocol/service.h"
#include "protocol/statistics.h"
#include "server/agent/contention.h"
#include "server/agent/printed.h"
#include "server/agent/watch.h"

#include <fmt/format.h>

namespace clscope {
namespace {

using namespace std::chrono_literals;

std::string shapeOf(const LaunchRequest& request) {
  std::string shape;
  for (const DeviceStep& step : request.steps)
    shape += fmt::format("{} {} {};", step.kernel, fmt::join(step.global, ","),
                         fmt::join(step.local, ","));
  return shape;
}

class Launcher {
public:
  Launcher(const LaunchRequest& request, Channel& channel)
      : request_(request), channel_(channel), arguments_(request, channel, times_),
        program_(loadedProgram(request.program)),
        warmsUp_(request.repetition.warmUp && !program_.warmedUp.contains(shapeOf(request))) {}

  LaunchTimes run() {
    arguments_.create(*program_.device,
                      request_.repetition.count == 1 && !warmsUp_ && !request_.watched);
    Steps steps(request_.steps, program_, arguments_);
    takePrinted();
    if (request_.watched)
      watch(request_, program_, arguments_, steps, channel_, times_);
    else
      repeat(steps);
    channel_.send({{"finished", true}});
    if (steps.allEnded())
      arguments_.sendOutputs();
    return times_;
  }

private:
  void repeat(Steps& steps) {
    const Repetition& repetition = request_.repetition;
    auto budget = std::chrono::duration<double>(repetition.budgetSeconds);
    launch(steps);
    times_.printed = takePrinted();
    program_.warmedUp.insert(shapeOf(request_));
    if (warmsUp_) {
      times_.cold = !repetition.count && times_.executedNs[0] * 1ns > budget;
      if (times_.cold)
        return;
      times_.queuedNs = times_.submittedNs = times_.executedNs = times_.undisturbedNs = {};
      times_.stepStartNs = times_.stepNs = {};
    }

    // Beyond this, a median that has not settled is drifting, and more samples would not help.
    constexpr size_t plenty = 200;
    auto start = Clock::now();
    auto enough = [&](const std::vector<uint64_t>& samples) {
      if (repetition.count)
        return samples.size() >= repetition.count;
      return !samples.empty() && (samples.size() >= plenty || Clock::now() - start > budget ||
                                  Samples(samples).stable());
    };
    while (!enough(times_.executedNs)) {
      arguments_.restore();
      launch(steps);
    }
  }

  void launch(Steps& steps) {
    // Each of these restarts the server's time-out. Sending one for every launch would wake the
    // server on a core that the kernel is about to need.
    auto start = Clock::now();
    if (launches_ == 0 || start - lastEvent_ > 100ms) {
      channel_.send({{"launching", launches_}});
      lastEvent_ = start;
    }
    // Some drivers start their threads in the first launch.
    if (launches_ < 2)
      contention_.emplace(*program_.device);
    contention_->startLaunch();
    steps.enqueue(false);
    steps.finish(times_);
    uint64_t executed = times_.executedNs.back();
    times_.undisturbedNs.push_back(executed - contention_->lostNs(executed));
    if (launches_++ == 0)
      times_.firstLaunchDelayNs =
          std::max<int64_t>((Clock::now() - start) / 1ns - int64_t(times_.executedNs[0]), 0);
  }

  const LaunchRequest& request_;
  Channel& channel_;
  LaunchTimes times_;
  DeviceArguments arguments_;
  LoadedProgram& program_;
  bool warmsUp_;
  std::optional<Contention> contention_;
  size_t launches_ = 0;
  Clock::time_point lastEvent_;
};

const Serves<LaunchRequest> servesLaunch([](const LaunchRequest& request, Channel& channel) {
  return Launcher(request, channel).run();
});

} // namespace
} // namespace clscope
