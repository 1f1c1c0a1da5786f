#include "server/lsp/repairs.h"

#include "server/analysis/profiles.h"
#include "server/workspace/files.h"
#include "server/workspace/options.h"
#include "server/workspace/project.h"
#include "server/workspace/stamp.h"

#include <deque>

namespace clscope::lsp {
namespace {

using namespace editor;
using What = Assumption::What;

constexpr int maxRounds = 12;

/// A syntax error weighs more, since it can hide any number of others.
size_t weightOfErrors(const Checked& checked) {
  size_t weight = 0;
  for (const Problem& problem : checked.problems)
    if (problem.severity == Severity::error)
      weight += problem.cause == Cause::syntax ? 10 : 1;
  return weight;
}

size_t hashOfIncludeLines(std::string_view text) {
  size_t hash = 0;
  for (size_t at = 0; (at = text.find("#include", at)) != text.npos; ++at)
    hash = hash * 31 + std::hash<std::string_view>()(text.substr(at, text.find('\n', at) - at));
  return hash;
}

/// Lower for a file that shares more of its folder with `path`.
auto distanceBetween(const std::string& path, const std::string& other) {
  auto [mine, theirs] = std::ranges::mismatch(path, other);
  return std::count(mine, path.end(), '/') + std::count(theirs, other.end(), '/');
}

/// A whole program if there is one, and among those the nearest and the smallest.
std::optional<std::string> includerOf(const Survey& survey, const std::string& path) {
  std::optional<std::tuple<bool, long, int, size_t, std::string>> best;
  std::set<std::string> seen{path};
  for (std::deque<std::pair<std::string, int>> next{{path, 0}}; !next.empty(); next.pop_front()) {
    auto [begin, end] = survey.includers.equal_range(nameOfFile(next.front().first));
    for (; begin != end; ++begin) {
      const std::string& file = begin->second;
      if (!seen.insert(file).second)
        continue;
      int depth = next.emplace_back(file, next.front().second + 1).second;
      std::tuple rank(survey.includers.contains(nameOfFile(file)), distanceBetween(path, file),
                      depth, survey.files.at(file)->size, file);
      if (isKernelSource(file) && (!best || rank < *best))
        best = rank;
    }
  }
  return best ? std::optional(std::get<std::string>(*best)) : std::nullopt;
}

bool mentions(const SurveyedFile& file, const std::string& path) {
  return std::ranges::contains(file.mentions, nameOfFile(path));
}

std::optional<Assumption> findInclude(const Survey& survey, const std::string& path,
                                      const std::string& name) {
  std::optional<Assumption> best;
  for (const auto& [file, surveyed] : survey.files)
    if (file.ends_with("/" + name) && file != path &&
        (!best || distanceBetween(path, file) < distanceBetween(path, best->evidence.file)))
      best = {What::folder, name, file.substr(0, file.size() - name.size() - 1), {{}, file}};
  return best;
}

/// Prefers host code that names this file, and then a value that is written out.
std::optional<Assumption> findHostMacro(const Survey& survey, const std::string& path,
                                        const Problem& problem) {
  std::optional<Assumption> best;
  int bestScore = -1;
  for (const auto& [file, surveyed] : survey.files)
    for (const HostMacro& macro : surveyed->macros) {
      if (macro.name != problem.name)
        continue;
      const char* standIn = problem.cause == Cause::unknownType ? "float"
                            : macro.isFloat                     ? "1.0f"
                                                                : "64";
      if (int score = 2 * mentions(*surveyed, path) + macro.value.has_value(); score > bestScore) {
        bestScore = score;
        best = {What::macro,
                macro.name,
                macro.value.value_or(standIn),
                {macro, file},
                macro.value.has_value()};
      }
    }
  return best;
}

/// Prefers a file that host code names with this one, then a header, then the nearest.
std::optional<Assumption> findDefinition(const Survey& survey, const std::string& path,
                                         const Problem& problem) {
  std::optional<Assumption> best;
  std::tuple<bool, bool, long, size_t> bestRank;
  for (const auto& [file, surveyed] : survey.files) {
    auto found = std::ranges::find(surveyed->definitions, problem.name, &SurveyedName::name);
    if (found == surveyed->definitions.end() || file == path)
      continue;
    bool isJoined = std::ranges::any_of(survey.files, [&](const auto& host) {
      return !isKernelSource(host.first) && mentions(*host.second, path) &&
             mentions(*host.second, file);
    });
    // A macro or a variable of another program is a coincidence, such as a half-typed name.
    bool isProgram =
        std::ranges::contains(surveyed->definitions, Kind::kernel, &SurveyedName::kind);
    if (isProgram && !isJoined && problem.cause == Cause::unknownName)
      continue;
    std::tuple rank(!isJoined, isProgram, distanceBetween(path, file), surveyed->size);
    if (!best || rank < bestRank) {
      bestRank = rank;
      best = {What::prelude, problem.name, file, {*found, file}, isJoined};
    }
  }
  return best;
}

/// How a proposed repair is to be judged.
enum class Proposal { none, certain, onTrial };

Proposal propose(const Survey& survey, const std::string& path, const Checked& checked,
                 bool isFirst, Repairs& repairs) {
  std::map<std::string, const Problem*> missing;
  for (const Problem& problem : checked.problems)
    if (isUnresolved(problem))
      missing.emplace(problem.name, &problem);

  size_t before = repairs.assumptions.size();
  for (const auto& [name, problem] : missing) {
    auto found = problem->cause == Cause::missingInclude ? findInclude(survey, path, name)
                                                         : findHostMacro(survey, path, *problem);
    if (found && repairs.tried.insert(name).second)
      repairs.assumptions.push_back(*found);
  }
  if (repairs.assumptions.size() > before)
    return Proposal::certain;

  auto tryIncluder = [&] {
    auto includer = repairs.includer ? std::nullopt : includerOf(survey, path);
    return includer && repairs.tried.insert("includer " + *includer).second &&
           (repairs.includer = includer);
  };
  if (isFirst && weightOfErrors(checked) && tryIncluder())
    return Proposal::onTrial;
  for (const auto& [name, problem] : missing) {
    auto found = findDefinition(survey, path, *problem);
    if (!found || std::ranges::contains(checked.dependencies, found->value))
      continue;
    if (tryIncluder())
      return Proposal::onTrial;
    if (repairs.tried.insert(name).second) {

      // What a prelude lacks must come before it.
      repairs.assumptions.insert(
          problem->included ? repairs.assumptions.begin() : repairs.assumptions.end(), *found);
      return Proposal::onTrial;
    }
  }
  return Proposal::none;
}

/// Drops what the document now defines for itself.
bool dropRedefined(const Checked& checked, const std::string& text, Repairs& repairs) {
  return std::erase_if(repairs.assumptions, [&](const Assumption& assumption) {
    return std::ranges::any_of(checked.problems, [&](const Problem& problem) {
      if (problem.cause != Cause::redefinition)
        return false;
      if (assumption.what == What::macro)
        return text.compare(std::min<size_t>(problem.begin, text.size()),
                            problem.end - problem.begin, assumption.name) == 0;
      return std::ranges::contains(problem.notes, assumption.value, &Place::file);
    });
  });
}

} // namespace

bool isUnresolved(const Problem& problem) {
  return problem.cause >= Cause::missingInclude && problem.cause <= Cause::unknownName;
}

bool canRepair(const Survey& survey, const std::string& path, const Checked& checked,
               Repairs repairs) {
  return propose(survey, path, checked, false, repairs) != Proposal::none;
}

Reading readingOf(const Context& context, const std::string& path, Documents::Texts texts,
                  const Repairs& repairs) {
  Reading reading{{path, std::move(texts), {}, repairs.includer}};
  CompileOptions& options = reading.view.options;
  try {
    ResolvedSettings settings = resolveSettings(context, path);
    if (repairs.includer) {
      options = resolveSettings(context, *repairs.includer);
      std::erase(options.preludes, path);
    }
    merge(options, settings);
    reading.configPath = settings.configPath;
    reading.configFiles = std::move(settings.consulted);
    if (settings.profile)
      addMacrosOf(profileNamed(*settings.profile), options);
  } catch (const Error& error) {
    reading.configFailure = error.failure;
    for (std::string folder = path; !folder.empty();)
      reading.configFiles.push_back((folder = folderOfFile(folder)) + "/" +
                                    std::string(configName));
  }
  for (const auto& [what, name, value, evidence, isFromHost, isForHeader] : repairs.assumptions)
    if (what == What::macro)
      options.defines.try_emplace(name, value);
    else
      (what == What::folder ? options.includes : options.preludes).push_back(value);
  return reading;
}

void settle(const Context& context, Lanes& lanes, const std::string& path,
            const Documents::Texts& texts, Repairs& repairs,
            const std::function<void(const Reading&, Checked)>& report) {
  auto& surveyor = context.get<Surveyor>();
  std::string root = surveyor.rootOf(path);
  std::string onDisk = texts.contains(path) ? "" : readText(path);
  const std::string& text = texts.contains(path) ? texts.at(path)->bytes() : onDisk;
  Reading reading = readingOf(context, path, texts, {});
  bool isFirst = !repairs.basis;
  std::shared_ptr<const Survey> surveyed;
  auto survey = [&] {
    if (!surveyed && repairs.isDue)
      surveyed = isFirst ? surveyor.fresh(root) : surveyor.last(root);
    return surveyed;
  };
  if (std::pair basis(reading.view.options, hashOfIncludeLines(text)); repairs.basis != basis) {
    repairs = {.includer = repairs.includer, .basis = basis};
    if (isFirst && isHeader(path))
      repairs.includer = includerOf(*survey(), path);
  }
  if (repairs.includer && !texts.contains(*repairs.includer) && !stampOf(*repairs.includer))
    repairs.includer.reset();

  std::erase_if(repairs.assumptions, [&](const Assumption& assumed) {
    bool isUnused = !assumed.isForHeader && !findWord(text, assumed.name);
    if (isUnused) {
      repairs.tried.erase(assumed.name);
      repairs.isDue = true;
    }
    return isUnused;
  });

  std::optional<std::pair<Repairs, size_t>> beforeTrial;
  for (int round = 0, isDone = false; !isDone; ++round) {
    if (round > 0 || repairs.includer || !repairs.assumptions.empty())
      reading = readingOf(context, path, texts, repairs);
    lanes.ask(reading.view, CheckRequest(), context.stop, [&](const Json& event) {
      auto checked = decode<Checked>(event);
      size_t errors = weightOfErrors(checked);
      if (auto before = std::exchange(beforeTrial, {}); before && errors >= before->second) {
        before->first.tried = repairs.tried;
        repairs = before->first;
        return;
      }
      if (round < maxRounds && dropRedefined(checked, text, repairs))
        return;
      if (round < maxRounds && errors && survey()) {
        Repairs before = repairs;
        Proposal proposal = propose(*survey(), path, checked, isFirst, repairs);
        for (Assumption& assumed : repairs.assumptions)
          assumed.isForHeader = !findWord(text, assumed.name);
        if (proposal == Proposal::onTrial)
          beforeTrial = {before, errors};
        if (proposal != Proposal::none)
          return;
      }
      isDone = true;
      repairs.isDue = false;
      report(reading, std::move(checked));
    });
  }
}

} // namespace clscope::lsp
