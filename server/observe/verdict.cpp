#include "server/observe/views.h"

#include <fmt/format.h>

namespace clscope {
namespace {

/// Something that wastes part of the kernel's time.
struct Problem {
  /// That part, from 0 to 1, by the model behind the lines' shares.
  double waste;
  std::optional<Location> where;
  std::string what, advice;
};

bool isOn(const LineProfile& line, const Location& where) {
  return line.line == where.line && line.file == where.file;
}

double shareAt(const ProfileResult& result, const Location& where) {
  auto line =
      std::ranges::find_if(result.lines, [&](const LineProfile& l) { return isOn(l, where); });
  return line == result.lines.end() ? 0 : line->share;
}

void addAccessProblems(const ProfileResult& result, std::vector<Problem>& problems) {
  for (const AccessProfile& access : result.accesses) {
    if (!access.transactions || access.space == Space::constant ||
        *access.transactions < 1.9 * *access.idealTransactions)
      continue;
    double waste = shareAt(result, access) * (1 - *access.idealTransactions / *access.transactions);
    if (access.space == Space::local)
      problems.push_back(
          {waste, access,
           fmt::format(
               "bank conflicts: {} takes {:.1f} passes for each warp, where {:.1f} would do",
               access.text, *access.transactions, *access.idealTransactions),
           fmt::format(
               "Pad the rows of the array in {}, so that a warp's lanes fall in different banks.",
               access.text)});
    else if (*access.transactions <= *access.idealTransactions + 1)
      problems.push_back(
          {waste, access,
           fmt::format("unaligned or gapped access: {} takes {:.1f} transactions for each "
                       "warp, where {:.1f} would do",
                       access.text, *access.transactions, *access.idealTransactions),
           fmt::format("If a warp's addresses in {} are adjacent, they straddle two segments: "
                       "start rows on 32 bytes, or go through a tile in local memory.",
                       access.text)});
    else
      problems.push_back({waste, access,
                          fmt::format("scattered access: {} takes {:.1f} transactions for each "
                                      "warp, where {:.1f} would do",
                                      access.text, *access.transactions, *access.idealTransactions),
                          fmt::format("Make neighbouring work-items touch neighbouring addresses "
                                      "in {}, or go through a tile in local memory.",
                                      access.text)});
  }
}

void addBranchProblems(const ProfileResult& result, std::vector<Problem>& problems) {
  uint64_t busiest = 1;
  for (const LineProfile& line : result.lines)
    busiest = std::max(busiest, line.executions);
  for (const BranchProfile& branch : result.branches) {
    if (branch.warpSplits * 4 <= branch.warpVisits)
      continue;
    double split = double(branch.warpSplits) / double(branch.warpVisits);
    problems.push_back({0.3 * split * double(branch.executions) / double(busiest), branch,
                        fmt::format("divergence: {} splits {:.0f}% of the warps that reach it",
                                    branch.text, split * 100),
                        fmt::format("Arrange the data so that neighbouring work-items agree on {}.",
                                    branch.text)});
  }
}

void addLaunchProblems(const ProfileResult& result, std::vector<Problem>& problems) {
  const ExecutionUnitsView& view = result.executionUnits;
  double busy = 0;
  for (const UnitLoad& unit : view.units)
    busy += unit.busy / view.span / double(view.units.size());
  uint64_t groups = result.sampling.groups, units = result.device.computeUnits;
  if (groups < units) {
    problems.push_back(
        {1 - double(groups) / double(units),
         {},
         fmt::format("too little work: {} compute units have only {} to share", units,
                     groups == 1 ? "one work-group" : fmt::format("{} work-groups", groups)),
         "Launch more work-groups, or smaller ones."});
    return;
  }
  // Other programs also take a CPU's cores away, so only a long group proves an imbalance.
  const auto& durations = result.ticksPerThread.durations;
  if (busy < 0.6 && durations.back().from > view.span / 2 && groups >= 2 * units)
    problems.push_back(
        {1 - busy,
         {},
         fmt::format("a long tail: a few threads run on while the compute units idle for {:.0f}% "
                     "of the time",
                     100 - busy * 100),
         "Spread the work more evenly between work-groups, or start the long ones first."});
  uint64_t groupSize = productOf(result.launch.local), warp = result.sampling.warpSize;
  if (result.device.type == DeviceType::gpu && groupSize % warp != 0)
    problems.push_back(
        {1 - double(groupSize) / double(groupSize + warp - groupSize % warp),
         {},
         fmt::format("idle lanes: work-groups of {} do not fill warps of {}", groupSize, warp),
         fmt::format("Make the work-group size a multiple of {}.", warp)});
}

/// What limits a kernel that wastes nothing: a roof that it is near, or else the bulk of its work.
Problem mainWork(const ProfileResult& result) {
  if (result.time.medianNs < 20'000)
    return {0, {}, "the cost of starting so short a launch", "Profile a larger launch."};
  const Work& work = result.totals;
  auto bytesIn = [&](const char* space) { return double(work.bytesMoved(space)); };
  Problem memory{bytesIn("global") + bytesIn("image"),
                 {},
                 "global memory",
                 "Move fewer bytes: reuse values from registers or local memory, use narrower "
                 "types, or fuse kernels."};
  Problem arithmetic{double(work.floatOperations),
                     {},
                     "floating-point arithmetic",
                     "Do fewer operations, or keep more in flight with vectors or several outputs "
                     "for each work-item."};
  const Roofline& roofline = result.roofline.value();
  if (roofline.fraction > 0.5 &&
      (roofline.bound == RooflineBound::memory || roofline.floatingPoint)) {
    Problem roof = roofline.bound == RooflineBound::memory ? memory : arithmetic;
    roof.what += fmt::format(", at {:.0f}% of the device's peak", 100 * roofline.fraction);
    return roof;
  }
  // Compilers remove much of the integer arithmetic that the source spells out.
  Problem bulk = std::ranges::max(
      {memory, arithmetic,
       Problem{bytesIn("local") / 2,
               {},
               "local memory",
               "Compute several outputs for each work-item, so that a value read from local memory "
               "serves them all."},
       Problem{double(work.integerOperations) / 2,
               {},
               "integer arithmetic",
               "Hoist index arithmetic out of loops, and make sizes constants with -D so that "
               "loops unroll."},
       Problem{8 * double(work.specialOperations),
               {},
               "special functions",
               "Reuse or tabulate results, and make the remaining calls native_ where that "
               "precision is enough."}},
      {}, &Problem::waste);
  bulk.what += ", which is the bulk of its work, though it is far from the device's peaks";
  return bulk;
}

std::string workAt(const LineProfile& line) {
  std::vector<std::string> parts;
  auto each = [&](uint64_t total) {
    return double(total) / double(std::max<uint64_t>(line.executions, 1));
  };
  if (uint64_t operations = line.floatOperations + line.integerOperations)
    parts.push_back(fmt::format("operations: {:.3g}", each(operations)));
  if (line.specialOperations)
    parts.push_back(fmt::format("special functions: {:.3g}", each(line.specialOperations)));
  auto bytes = line.bytesRead;
  for (const auto& [space, count] : line.bytesWritten)
    bytes[space] += count;
  for (const auto& [space, count] : bytes)
    parts.push_back(fmt::format("{} bytes: {:.3g}", space, each(count)));
  return fmt::format("runs {} times{}{}", fmt::group_digits(line.executions),
                     parts.empty() ? "" : ". Each time, ", fmt::join(parts, ", "));
}

} // namespace

Verdict verdictOf(const ProfileResult& result) {
  std::vector<Problem> problems;
  addAccessProblems(result, problems);
  addBranchProblems(result, problems);
  addLaunchProblems(result, problems);
  std::erase_if(problems, [](const Problem& problem) { return problem.waste < 0.03; });
  std::ranges::sort(problems, std::greater(), &Problem::waste);

  Problem main = !problems.empty() && problems[0].waste > 0.2 ? problems[0] : mainWork(result);
  Verdict verdict{.limit = fmt::format("Limited by {}.", main.what), .advice = {main.advice}};
  for (const Problem& problem : problems)
    if (verdict.advice.size() < 3 && !std::ranges::contains(verdict.advice, problem.advice))
      verdict.advice.push_back(problem.advice);

  std::vector<const LineProfile*> lines;
  for (const LineProfile& line : result.lines)
    if (line.share > 0)
      lines.push_back(&line);
  std::ranges::sort(lines, {},
                    [](const LineProfile* line) { return std::pair(-line->share, line->line); });
  lines.resize(std::min<size_t>(lines.size(), 3));
  for (const LineProfile* line : lines) {
    auto problem = std::ranges::find_if(
        problems, [&](const Problem& p) { return p.where && isOn(*line, *p.where); });
    verdict.lines.push_back(
        {{line->file, line->line},
         fmt::format("{:.0f}% of the cost; {}", line->share * 100,
                     problem == problems.end() ? workAt(*line) : problem->what)});
  }
  return verdict;
}

} // namespace clscope
