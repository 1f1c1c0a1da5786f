#include "server/tune/search.h"

#include <fmt/format.h>

namespace clscope::tuning {
namespace {

/// Numbers by their rank, since sweeps are usually geometric.
std::vector<float> coordinatesOf(const TuningAxis& axis) {
  std::vector<Number> numbers;
  std::ranges::transform(axis.values, std::back_inserter(numbers), integerOf);
  std::vector<Number> sorted = numbers;
  std::ranges::sort(sorted);
  std::vector<float> coordinates;
  for (Number number : numbers)
    coordinates.push_back(sorted[0]
                              ? float(std::ranges::lower_bound(sorted, number) - sorted.begin()) /
                                    float(std::max<size_t>(sorted.size() - 1, 1))
                              : -1 - float(coordinates.size()));
  return coordinates;
}

/// The axes, and the sizes of a work-group and of the range: speed often follows those products
/// more closely than it follows any one of their factors.
std::vector<Features> featuresOf(const Space& space) {
  std::vector<std::vector<float>> axes;
  std::ranges::transform(space.axes(), std::back_inserter(axes), coordinatesOf);
  std::vector<Features> all;
  for (const Point& point : space.points()) {
    Features& features = all.emplace_back();
    for (size_t i = 0; i < axes.size(); ++i)
      features.push_back(point.empty() ? 2 : axes[i][point[i]]);
    Variant variant = space.variantAt(point);
    for (const auto& sizes : {variant.local, variant.global})
      features.push_back(std::log2(float(productOf(sizes))) / 8);
  }
  return all;
}

} // namespace

Search::Search(const Context& context, const Space& space, const std::filesystem::path& journal,
               bool exhaustive, Clock::time_point start, Clock::time_point deadline)
    : context_(context), size_(space.points().size()), exhaustive_(exhaustive), start_(start),
      deadline_(deadline), strategy_(featuresOf(space), space.axes().size()) {
  std::ifstream earlier(journal);
  std::set<uint64_t> seen;
  for (std::string line; std::getline(earlier, line);) {
    // An interruption can leave half a line.
    if (Json json = Json::parse(line, nullptr, false); json.is_object())
      if (auto attempt = decode<Attempt>(json, journal.string());
          attempt.index < size_ && seen.insert(attempt.index).second)
        add(attempt);
  }
  resumed_ = attempts_.size();
  referenceTaken_ = seen.contains(0);
  journal_.open(journal, std::ios::app);
}

void Search::add(const Attempt& attempt) {
  attempts_.push_back(attempt);
  bool measured = attempt.variant.status == VariantStatus::measured;
  strategy_.finish(attempt.index, measured ? std::optional(attempt.scoreNs) : std::nullopt);
  if (measured)
    bestScoreNs_ = std::min(bestScoreNs_, attempt.scoreNs);
}

/// Guessing is not worth its risk where it would save so little.
bool Search::restIsCheap() const {
  size_t tried = attempts_.size() - resumed_;
  return size_ <= 40 || (tried > 0 && (Clock::now() - start_) / tried * (size_ - attempts_.size()) <
                                          std::chrono::seconds(1));
}

std::optional<size_t> Search::take() {
  std::unique_lock lock(mutex_);
  while (!end_) {
    if (context_.stop.stop_requested())
      throw Cancelled();
    auto choice = std::exchange(referenceTaken_, true) ? strategy_.choose() : Strategy::Choice{};
    bool wanted = choice && (!choice->converged || exhaustive_ || restIsCheap());
    if (wanted && (choice->variant == 0 || Clock::now() < deadline_)) {
      strategy_.start(choice->variant);
      return choice->variant;
    }
    if (size_t pending = strategy_.pending(), finished = strategy_.finished(); pending > 0)
      changed_.wait(lock, context_.stop, [&] {
        return strategy_.pending() != pending || strategy_.finished() != finished;
      });
    else
      end_ = wanted ? SearchEnd::budget : choice ? SearchEnd::converged : SearchEnd::exhausted;
  }
  return std::nullopt;
}

void Search::record(Attempt attempt) {
  std::lock_guard lock(mutex_);
  attempt.variant.triedAtNs = std::chrono::nanoseconds(Clock::now() - start_).count();
  add(attempt);
  journal_ << '\n' << dumpJson(encode(attempt)) << std::flush;
  context_.progress(fmt::format("tried {} of {} variants", attempts_.size(), size_),
                    double(attempts_.size()) / double(size_));
  changed_.notify_all();
}

void Search::giveBack(size_t index) {
  std::lock_guard lock(mutex_);
  strategy_.abandon(index);
  referenceTaken_ &= index != 0;
  changed_.notify_all();
}

uint64_t Search::bestScoreNs() {
  std::lock_guard lock(mutex_);
  return bestScoreNs_;
}

} // namespace clscope::tuning
