#include "server/commands/registry.h"
#include "server/observe/sizing.h"
#include "server/tune/crew.h"
#include "server/tune/finals.h"
#include "server/workspace/cache.h"
#include "server/workspace/documents.h"
#include "server/workspace/files.h"
#include "server/workspace/json_edit.h"
#include "server/workspace/project.h"
#include "server/workspace/run_file.h"

#include <fmt/format.h>

namespace clscope::tuning {
namespace {

[[noreturn]] void refuse(std::string cause, std::string fix) {
  fail(Blame::input, "read the request", std::move(cause), std::move(fix));
}

void checkRequest(const Context& context, const TuneRequest& request, const Launch& launch) {
  if (request.jobs && (*request.jobs < 1 || *request.jobs > 64))
    refuse(fmt::format("jobs is {}", *request.jobs), "Give a count from 1 to 64.");
  if (request.budget && *request.budget <= 0)
    refuse("the budget is not above zero", "Give it in seconds.");
  if (launch.saveLaunch && !isRunFile(*launch.saveLaunch))
    refuse(*launch.saveLaunch + " is not the name of a run file", "End it with .clrun.json.");
  if (launch.saveLaunch)
    requireWritable(*launch.saveLaunch);
  if (request.write != true)
    return;
  std::string path = absolutePath(request.source);
  if (!isRunFile(path))
    refuse(fmt::format("--write needs a run file, but {} is a source file", path),
           "Use --save-launch NAME.clrun.json to write a new one.");
  requireWritable(path);
  if (auto open = context.get<Documents>().snapshot();
      open.contains(path) && parseJson(open[path], path) != parseJson(readText(path), path))
    refuse(path + " has unsaved changes", "Save it first.");
}

std::vector<Placement> placementsOf(const TuneRequest& request, const Launch& launch) {
  std::vector<Placement> placements(std::max<size_t>(request.targets.size(), 1), launch);
  for (size_t i = 0; i < request.targets.size(); ++i)
    placements[i].target = request.targets[i];
  return placements;
}

/// Does the work on the first target that has not been lost and is not lost meanwhile.
size_t onSurvivingTarget(Crew& crew, size_t targets, const std::function<void(size_t)>& work) {
  for (size_t target = 0; target < targets; ++target) {
    if (crew.lossOf(target))
      continue;
    try {
      work(target);
      return target;
    } catch (const Error& error) {
      if (error.failure.blame != Blame::environment)
        throw;
      crew.lossOf(target) = error.failure;
    }
  }
  throw Error(*crew.lossOf(0));
}

/// Named after everything that the times and outputs depend on.
std::filesystem::path journalOf(const TuneRequest& request, const Space& space, const Plan& plan) {
  const Launch& launch = plan.launch;
  Json key{CLSCOPE_VERSION,
           plan.session.device().name,
           plan.session.device().driverVersion,
           plan.program->text->hash,
           plan.kernel.name,
           encode(space.axes()),
           request.constraints,
           request.ignore,
           encode(request.globalFormula),
           encode(request.localFormula),
           launch.global,
           launch.local,
           launch.offset,
           launch.args,
           request.args,
           encode(launch.tolerance),
           encode(launch.timeout)};
  for (const Argument& argument : plan.arguments)
    key.push_back(encode(argument.data));
  return cachePath("tune/" + hashOf(dumpJson(key)));
}

/// Sets what the search decided, and leaves the rest of the file as it is.
void writeWinner(const std::string& path, const Launch& base, const TuneResult& result) {
  std::string text = readText(path);
  Json stored = parseJson(text, path);
  for (const auto& [name, value] : result.best.defines)
    setMember(text, {"defines", name}, value);
  for (const auto& [name, sizes] :
       {std::pair{"local", result.best.local}, {"global", result.best.global}})
    if (stored.value(name, Json::array()) != Json(sizes))
      setMember(text, {name}, sizes);
  for (const auto& [name, value] : base.args)
    if (result.launch.args.at(name) != value)
      setMember(text, {"args", name}, result.launch.args.at(name));
  writeAtomically(path, {text});
}

void addAdvice(const Space& space, TuneResult& result) {
  auto wrong = std::ranges::count(result.variants, VariantStatus::wrong, &Variant::status);
  if (space.guessesLocal() && 3 * size_t(wrong) > result.variants.size())
    result.caveats.emplace_back(
        "Many work-group sizes gave other outputs. If the size must follow macros, say so, as in "
        "--local TILE,TILE. If a buffer holds a value for each group, --ignore it.");
  if (result.end == SearchEnd::budget)
    result.caveats.emplace_back("The budget ran out. The same command goes on from here.");
}

TuneResult tune(const Context& context, const TuneRequest& request) {
  auto start = Clock::now();
  // A run file's budget is that of one run, so only the request's own bounds the search.
  double budget = request.budget.value_or(INFINITY);
  auto searchDeadline = deadlineAfter(0.85 * budget), deadline = deadlineAfter(budget);
  Launch base = resolveLaunch(context, request);
  checkRequest(context, request, base);
  auto saveLaunch = std::exchange(base.saveLaunch, {});
  Space space(request, base, resolveSource(context, base.source, base).options.defines);

  // Progress is counted in variants, not in each agent's builds and launches.
  Context quiet{context.services, context.stop};
  std::vector<Placement> targets = placementsOf(request, base);
  Crew crew(quiet, targets, request.jobs);
  if (space.sweepsMacros() && targets.size() == 1)
    crew.hire(0, space.combinations() * (space.guessesLocal() ? 8 : 1));
  context.progress("building the reference");
  TuneResult result;
  std::optional<Plan> plan;
  size_t home = onSurvivingTarget(crew, targets.size(), [&](size_t target) {
    Launch launch = space.referenceLaunch();
    launch.target = targets[target].target;
    makeAssumedLaunchSafe(plan.emplace(quiet, launch));
  });
  space.complete(*plan);
  // With one program there is little to do ahead, but a CPU's driver compiles for each size.
  bool compiles = space.sweepsMacros() || plan->session.device().type == DeviceType::cpu;
  crew.hire(home, compiles ? space.points().size() : 1);
  plan->describe(result);
  // A short budget would be gone before the catalogue paid.
  Trials trials(space, *plan, request.ignore, budget < 10 ? Catalogue() : catalogueOf(space, *plan),
                result);

  std::filesystem::path journal = journalOf(request, space, *plan);
  std::error_code ignored;
  if (request.fresh == true)
    std::filesystem::remove(journal, ignored);
  Search search(context, space, journal, request.exhaustive == true, start, searchDeadline);
  crew.work(plan->session, home, space, trials, search, searchDeadline);
  if (search.end() != SearchEnd::budget)
    std::filesystem::remove(journal, ignored);

  context.progress("timing the fastest in turns");
  auto until =
      std::min(deadline, Clock::now() + std::max<Clock::duration>((Clock::now() - start) / 8,
                                                                  std::chrono::seconds(1)));
  onSurvivingTarget(crew, targets.size(), [&](size_t target) {
    std::optional<Session> other;
    holdFinals(target == home ? plan->session : other.emplace(quiet, targets[target]), trials,
               search.attempts(), until, result);
  });

  result.launch = space.launchOf(result.best);
  result.launch.target = plan->launch.target;
  result.launch.budget = request.budget ? std::nullopt : base.budget;
  result.launch.pictures.reset();
  std::erase_if(result.assumed, [](auto& flag) { return flag.starts_with("--local"); });
  result.axes = space.axes();
  result.combinations = space.combinations();
  result.excluded = space.combinations() + space.points()[0].empty() - space.points().size();
  result.untried = space.points().size() - result.variants.size();
  result.resumed = search.resumed();
  result.end = *search.end();
  addAdvice(space, result);
  for (size_t target = 0; target < targets.size(); ++target)
    if (const auto& loss = crew.lossOf(target))
      result.caveats.push_back(fmt::format("The target {} was lost: {}.",
                                           targets[target].target.value_or("local"), loss->cause));
  if (trials.disturbed())
    result.caveats.emplace_back("Another request used the device meanwhile, so times may be long.");
  if (saveLaunch)
    writeAtomically(*(result.written = saveLaunch), {runFileText(result.launch, *saveLaunch)});
  if (request.write == true)
    writeWinner(*(result.written = absolutePath(request.source)), base, result);
  result.elapsedNs = std::chrono::nanoseconds(Clock::now() - start).count();
  return result;
}

const Command<TuneRequest> tuneCommand(tune);

} // namespace
} // namespace clscope::tuning
