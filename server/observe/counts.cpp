#include "server/observe/counts.h"

#include "server/workspace/files.h"

#include <boost/algorithm/string.hpp>

namespace clscope {
namespace {

// The model behind a line's share, in units of one arithmetic operation.
constexpr double specialCost = 8, barrierCost = 16, globalByteCost = 4, imageByteCost = 1,
                 bankPassCost = 2;

double costOf(const Site& site, const SiteSample& sample) {
  if (site.kind != SiteKind::access)
    return site.kind == SiteKind::barrier ? barrierCost : 1;
  if (site.space == Space::private_ || site.space == Space::constant)
    return 1;
  if (site.space == Space::local)
    return bankPassCost * (sample.visits ? double(sample.transactions) / double(sample.visits) : 1);
  double bytesMoved =
      sample.lanes ? 32.0 * double(sample.transactions) / double(sample.lanes) : double(site.bytes);
  return 1 + globalByteCost * bytesMoved * (site.reads + site.writes);
}

void describeSite(const Site& site, const Counts& counts, const SiteSample& sample,
                  ProfileResult& result) {
  uint64_t executions = counts(site.executions);
  if (site.kind == SiteKind::loop)
    result.loops.push_back({site, counts(site.entries), counts(site.iterations)});
  if (site.kind == SiteKind::loop || site.kind == SiteKind::branch)
    result.branches.push_back(
        {site, site.text, executions, counts(site.taken), sample.visits, sample.splits});
  if (site.kind != SiteKind::access || site.space == Space::private_)
    return;
  AccessProfile& access = result.accesses.emplace_back(site, site.text, site.space, site.writes,
                                                       site.bytes, executions);
  if (sample.visits) {
    access.transactions = double(sample.transactions) / double(sample.visits);
    access.idealTransactions = double(sample.idealTransactions) / double(sample.visits);
  }
}

} // namespace

void addSourceText(const SourceInput& input, std::vector<LineProfile>& lines) {
  std::map<std::string, std::vector<std::string>> files;
  for (LineProfile& line : lines) {
    auto [file, isNew] = files.try_emplace(line.file);
    if (isNew)
      boost::split(file->second,
                   input.unsaved.contains(line.file) ? input.unsaved.at(line.file)
                                                     : readTextIfPresent(line.file).value_or(""),
                   boost::is_any_of("\n"));
    if (line.line <= file->second.size())
      line.text = boost::trim_copy(file->second[line.line - 1]).substr(0, 200);
  }
}

Counts::Counts(const Observer& observer, const Bytes& stripes) : totals_(observer.counters + 2) {
  totals_[1] = productOf(observer.request.global);
  // Each counter is four sums, of 16 of its bits each.
  auto sums = stripes.as<uint32_t>();
  for (size_t stripe = 0; stripe < sums.size(); stripe += 4 * size_t(observer.counters))
    for (size_t i = 0; i + 1 < observer.paired.size(); i += 2) {
      uint32_t& both = sums[stripe + 4 * size_t(observer.paired[i])];
      totals_[2 + observer.paired[i + 1]] += both >> 16;
      both &= 0xffff;
    }
  for (size_t i = 0; i < sums.size(); ++i)
    totals_[2 + i / 4 % observer.counters] += uint64_t(sums[i]) << (16 * (i % 4));
}

uint64_t Counts::operator()(const Count& count) const {
  uint64_t sum = 0;
  for (int32_t term : count)
    sum += term > 0 ? totals_[term] : -totals_[-term];
  return sum;
}

void describeCode(const Observer& observer, const Counts& counts,
                  const std::vector<SiteSample>& samples, ProfileResult& result) {
  std::map<std::pair<std::string, uint32_t>, LineProfile> lines;
  auto lineAt = [&](const std::string& file, uint32_t line) -> LineProfile& {
    return lines.try_emplace({file, line}, Work(), file, line).first->second;
  };
  std::set<const LineProfile*> started;
  for (const LineWork& work : observer.work) {
    LineProfile& line = lineAt(work.file, work.line);
    uint64_t times = counts(work.times);
    line.add(work, times);
    result.totals.add(work, times);
    // A line that only continues a statement counts as often as its busiest part.
    if (work.starts && started.insert(&line).second)
      line.executions = 0;
    if (work.starts || !started.contains(&line))
      line.executions = std::max(line.executions, times);
  }
  for (size_t i = 0; i < observer.sites.size(); ++i) {
    const Site& site = observer.sites[i];
    describeSite(site, counts, samples[i], result);
    lineAt(site.file, site.line).share +=
        double(counts(site.executions)) * costOf(site, samples[i]);
  }
  double total = 0;
  for (auto& [place, line] : lines) {
    line.share += imageByteCost * double(line.bytesMoved("image"));
    line.share += double(line.integerOperations + line.floatOperations) +
                  specialCost * double(line.specialOperations);
    total += line.share;
  }
  for (auto& [place, line] : lines)
    result.lines.emplace_back(std::move(line)).share /= std::max(total, 1.0);
  addSourceText(observer.request, result.lines);
}

} // namespace clscope
