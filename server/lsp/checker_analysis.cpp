// The slow half of Checker.

#include "server/lsp/checker.h"

#include "server/commands/analyze.h"
#include "server/process/workers.h"
#include "server/workspace/project.h"

namespace clscope::lsp {

void Checker::analyseLoop(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  auto soonest = [this] {
    return std::ranges::min_element(open_, {}, [](const auto& entry) {
      return entry.second->analyseAt.value_or(Clock::time_point::max());
    });
  };
  auto isWanted = [&] { return !open_.empty() && soonest()->second->analyseAt; };
  while (scheduled_.wait(lock, stop, isWanted) && !stop.stop_requested()) {
    auto [path, document] = *soonest();
    if (Clock::time_point due = *document->analyseAt; due > Clock::now()) {
      scheduled_.wait_until(lock, stop, due, [] { return false; });
      continue;
    }
    document->analyseAt.reset();
    if (document->isChecking || !document->text)
      continue;
    analysis_ = {document.get(), document->generation, Clock::now()};
    analyse(path, *document, lock);
    analysis_.document = nullptr;
    // An editor is open all day, and mostly not being typed in.
    if (!scheduled_.wait_for(lock, stop, std::chrono::seconds(2), isWanted) &&
        !stop.stop_requested()) {
      lock.unlock();
      services_.get<Workers>().endIdle();
      lock.lock();
    }
  }
}

void Checker::analyse(const std::string& path, Document& document,
                      std::unique_lock<std::mutex>& lock) {
  Context context{services_, analysis_.stop.get_token()};
  Repairs repairs = document.repairs;
  bool isBroken = std::ranges::contains(document.compiled, Severity::error, &Issue::severity);
  bool lacksSomething = std::ranges::any_of(document.compiled, isUnresolved);
  bool needsThorough = document.needsThorough;
  Scene scene(client_, documents_.texts(), path);
  if (!scene.open.contains(path))
    return;
  // Runs a step without the lock, and keeps its outcome unless the document has changed meanwhile.
  auto update = [&](std::vector<Issue>& issues, const std::function<std::vector<Issue>()>& find) {
    std::vector<Issue> found;
    lock.unlock();
    try {
      found = find();
    } catch (const Cancelled&) {
      found.clear();
    } catch (const std::exception& exception) {
      found = {issueOf(failureOf(exception), scene.text())};
      found[0].severity = Severity::warning;
      found[0].message.insert(0, "the checks did not run: ");
    }
    lock.lock();
    if (document.generation != analysis_.generation || context.stop.stop_requested())
      return false;
    std::swap(issues, found);
    bool isNews = !std::ranges::equal(issues, found, [](const Issue& now, const Issue& before) {
      return std::tie(now.begin, now.message) == std::tie(before.begin, before.message);
    });
    if (isNews && document.text)
      publish(path);
    return true;
  };

  if (document.isHost) {
    HostAnalysis host;
    if (update(document.analysed, [&] {
          host = checkHost(context, resolveSource(context, path, {}));
          std::vector<Issue> issues;
          for (const Finding& finding : host.findings)
            issues.push_back(issueOf(finding, scene));
          return issues;
        }))
      for (const auto& [source, stamp] : host.sources)
        document.watched[source] = stamp;
    return;
  }

  // Typing never waits for the workspace to be read, so what is missing is looked for here.
  if (lacksSomething) {
    auto& surveyor = services_.get<Surveyor>();
    std::string root = surveyor.rootOf(path);
    lock.unlock();
    auto survey = surveyor.fresh(root);
    lock.lock();
    if (document.generation != analysis_.generation)
      return;
    if (std::exchange(document.survey, survey).lock() != survey)
      document.repairs.tried.clear();
    editor::Checked checked{{document.compiled.begin(), document.compiled.end()}};
    for (const auto& [file, stamp] : document.watched)
      checked.dependencies.push_back(file);
    document.repairs.isDue = canRepair(*survey, path, checked, document.repairs);
    if (document.repairs.isDue)
      return check(path, open_[path]);
  }
  if (isBroken || repairs.includer) {
    update(document.analysed, [] { return std::vector<Issue>(); });
    return;
  }

  Reading reading = readingOf(context, path, scene.open, repairs);
  editor::ThoroughRequest input;
  input.path = path;
  input.options = reading.view.options;
  for (const auto& [file, text] : scene.open)
    if (file == path || document.watched.contains(file))
      input.unsaved[file] = text->bytes();

  bool isCurrent = !needsThorough || update(document.thorough, [&] {
    auto problems = context.get<Workers>().call(input, {"parse " + path, context.stop});
    std::erase_if(problems, [](const editor::Problem& problem) {
      return !problem.included && problem.cause != editor::Cause::wholeFile;
    });
    return explain(std::move(problems), reading, {}, services_.get<Surveyor>().rootOf(path));
  });
  if (!isCurrent)
    return;
  document.needsThorough = false;
  update(document.analysed, [&] {
    std::vector<Issue> issues;
    for (const Finding& finding : checkSource(context, input))
      if (finding.file == path)
        issues.push_back(issueOf(finding, scene));

    return issues;
  });
}

} // namespace clscope::lsp
