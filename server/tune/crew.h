#pragma once

#include "server/tune/search.h"
#include "server/tune/trials.h"

#include <thread>

namespace clscope::tuning {

/// Lets any number of threads disturb a device, or one time it. Those that wait to time go first.
class Gate {
public:
  void lock();
  void unlock();
  void lock_shared();
  void unlock_shared();

private:
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t disturbing_ = 0, waiting_ = 0;
  bool timing_ = false;
};

/// The agents that try variants: several on a target, since drivers compile one program at a time
/// in a process, and on any number of targets.
class Crew {
public:
  /// One placement for each target.
  Crew(const Context& context, const std::vector<Placement>& targets, std::optional<uint32_t> jobs);
  ~Crew() { dismiss(); }

  /// Starts the agents, other than the one that the reference will be planned with on `home`.
  /// Loading a driver's compiler takes as long as several builds, so this is worth doing early.
  void hire(size_t home, size_t most);
  /// Works until the search is over. `own` is the session on `home`. Fails if all targets do.
  void work(Session& own, size_t home, const Space& space, Trials& trials, Search& search,
            Clock::time_point deadline);

  /// Why a target was lost, if it was. Not for use during `work`.
  std::optional<Failure>& lossOf(size_t target) { return stations_[target].loss; }

private:
  struct Station {
    Placement placement;
    Gate gate;
    std::optional<Failure> loss;
  };
  struct Job {
    const Space& space;
    Trials& trials;
    Search& search;
    Device device;
    Clock::time_point deadline;
    size_t agentsThatFit;
  };
  void help(size_t target, size_t number);
  void serve(Session& session, size_t target, const Job& job);
  void attempt(Session& session, Gate& gate, const Job& job, Attempt& attempt);
  void dismiss();

  std::stop_source dismissal_;
  std::stop_callback<std::function<void()>> onCancel_;
  /// For the extra agents: it stops with the request, or once they are not needed.
  Context context_;
  std::optional<uint32_t> jobs_;
  std::vector<Station> stations_;
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::optional<Job> job_;
  bool hired_ = false;
  std::vector<std::jthread> helpers_;
};

} // namespace clscope::tuning
