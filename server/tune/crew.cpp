#include "server/tune/crew.h"

#include "protocol/statistics.h"
#include "server/process/parallel.h"

#include <fmt/format.h>

#include <shared_mutex>

namespace clscope::tuning {

void Gate::lock() {
  std::unique_lock lock(mutex_);
  ++waiting_;
  changed_.wait(lock, [&] { return !timing_ && disturbing_ == 0; });
  --waiting_;
  timing_ = true;
}

void Gate::unlock() {
  std::lock_guard lock(mutex_);
  timing_ = false;
  changed_.notify_all();
}

void Gate::lock_shared() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !timing_ && waiting_ == 0; });
  ++disturbing_;
}

void Gate::unlock_shared() {
  std::lock_guard lock(mutex_);
  --disturbing_;
  changed_.notify_all();
}

namespace {

/// A compiler disturbs the timing only where the device is the processor that it runs on.
std::shared_lock<Gate> compiling(Gate& gate, const Session& session) {
  return session.device().type == DeviceType::gpu ? std::shared_lock(gate, std::defer_lock)
                                                  : std::shared_lock(gate);
}

} // namespace

Crew::Crew(const Context& context, const std::vector<Placement>& targets,
           std::optional<uint32_t> jobs)
    : onCancel_(context.stop, [this] { dismissal_.request_stop(); }),
      context_{context.services, dismissal_.get_token()}, jobs_(jobs), stations_(targets.size()) {
  for (size_t i = 0; i < targets.size(); ++i)
    stations_[i].placement = targets[i];
}

void Crew::hire(size_t home, size_t most) {
  if (std::exchange(hired_, true))
    return;
  for (size_t target = home; target < stations_.size(); ++target) {
    // Elsewhere the number of cores is unknown, and each agent may be a job in a queue.
    bool local = stations_[target].placement.target.value_or("local") == "local";
    size_t agents = jobs_.value_or(local ? std::min<size_t>(coreCount(), 8) : 1);
    for (size_t i = target == home; i < std::min(agents, most); ++i)
      helpers_.emplace_back([this, target, i] { help(target, i); });
  }
}

/// A target is lost with its agent number 0. The others only speed it up.
void Crew::help(size_t target, size_t number) {
  Station& station = stations_[target];
  try {
    Session session(context_, station.placement, Session::AgentKind::extra);
    {
      auto pass = compiling(station.gate, session);
      session.build({"__kernel void start(__global int* x) { *x = 0; }", {}});
    }
    std::unique_lock lock(mutex_);
    if (!posted_.wait(lock, context_.stop, [&] { return job_.has_value(); }))
      return;
    lock.unlock();
    if (session.device().name != job_->device.name)
      fail(Blame::input, "compare the devices",
           fmt::format("its device is {}, not {}", session.device().name, job_->device.name),
           "Give targets that have the same device.");
    if (number == 0 || number < job_->agentsThatFit)
      serve(session, target, *job_);
  } catch (const Cancelled&) {
    return;
  } catch (const std::exception& exception) {
    if (number == 0)
      station.loss = failureOf(exception);
  }
}

void Crew::serve(Session& session, size_t target, const Job& job) {
  while (auto index = job.search.take()) {
    Attempt tried{*index, job.space.variantAt(job.space.points()[*index]), 0, uint32_t(target)};
    try {
      attempt(session, stations_[target].gate, job, tried);
    } catch (const Rejected& rejected) {
      if (rejected.status == VariantStatus::stopped && *index > 0 && Clock::now() >= job.deadline) {
        job.search.giveBack(*index);
        continue;
      }
      tried.variant.status = rejected.status;
      tried.variant.reason = rejected.reason;
    } catch (...) {
      job.search.giveBack(*index);
      throw;
    }
    job.search.record(tried);
  }
  dismissal_.request_stop();
}

void Crew::attempt(Session& session, Gate& gate, const Job& job, Attempt& attempt) {
  // However short the budget, there is a result.
  auto deadline = attempt.index == 0 ? Clock::time_point::max() : job.deadline;
  auto pass = compiling(gate, session);
  KernelCall call = job.trials.build(session, attempt.variant, deadline);
  if (!pass)
    pass.lock();
  uint64_t first = job.trials.check(session, call, deadline);
  pass.unlock();

  Times times{{first}, {first}};
  auto score = [&] { return Samples(times.undisturbedNs).quantile(0.25); };
  auto within = [&](double factor) {
    return double(score()) < factor * double(job.search.bestScoreNs());
  };
  // That first time was disturbed, but cannot be out by this much.
  constexpr uint64_t briefNs = 20'000'000;
  if (first < briefNs || within(8)) {
    std::lock_guard alone(gate);
    job.trials.time(session, call,
                    std::clamp<uint64_t>(briefNs / 2 / (first + 1), first < briefNs ? 3 : 1, 9),
                    deadline, times = {});
    if (within(1.3))
      job.trials.time(session, call, std::clamp<uint64_t>(briefNs / (score() + 1), 2, 10), deadline,
                      times);
  }
  attempt.scoreNs = score();
  attempt.variant.launches = times.measuredNs.size();
  attempt.variant.medianNs = Samples(times.measuredNs).median();
}

void Crew::work(Session& own, size_t home, const Space& space, Trials& trials, Search& search,
                Clock::time_point deadline) {
  {
    std::lock_guard lock(mutex_);
    job_.emplace(space, trials, search, own.device(), deadline, trials.agentsThatFit());
    posted_.notify_all();
  }
  try {
    serve(own, home, *job_);
  } catch (const Error& error) {
    stations_[home].loss = error.failure;
  } catch (...) {
    dismiss();
    throw;
  }
  helpers_.clear();
  if (!search.end() && context_.stop.stop_requested())
    throw Cancelled();
  if (!search.end())
    throw Error(*stations_[home].loss);
}

void Crew::dismiss() {
  dismissal_.request_stop();
  helpers_.clear();
}

} // namespace clscope::tuning
