#include "server/lsp/checker.h"

#include "server/analysis/host.h"
#include "server/lsp/threads.h"
#include "server/workspace/stamp.h"

#include <unistd.h>

namespace clscope::lsp {
namespace {

using namespace std::chrono_literals;

constexpr auto pollEvery = 1s;
/// How long typing must pause before dependent files are checked, and before the slow analyses.
constexpr auto dependentDelay = 200ms;
constexpr auto analysisDelay = 500ms;

/// A folder that appears may hold a header that was missing.
uint64_t watchStamp(const std::string& path) {
  uint64_t stamp = stampOf(path);
  return stamp ? stamp : 2 * (::access(path.c_str(), F_OK) == 0);
}

} // namespace

Checker::Checker(Services& services, Connection& connection, Client& client, Lanes& lanes)
    : services_(services), connection_(connection), client_(client), lanes_(lanes),
      documents_(services.get<Documents>()),
      watcher_([this](const std::stop_token& stop) { watchLoop(stop); }),
      analyst_([this](const std::stop_token& stop) { analyseLoop(stop); }) {}

Checker::~Checker() {
  lanes_.end();
  watcher_ = {};
  analyst_.request_stop();
  std::unique_lock lock(mutex_);
  analysis_.stop.request_stop();
  checked_.wait(lock, [this] { return checking_ == 0; });
}

void Checker::changed(const std::string& path, bool isHost) {
  std::lock_guard lock(mutex_);
  SharedText text = documents_.find(path);
  bool isNew = !open_.contains(path);
  if (!text && !isNew) {
    ++open_[path]->generation;
    open_.erase(path);
    outdate(path);
    publish(path);
  } else if (text && !path.ends_with(".json")) {
    if (isNew)
      (open_[path] = std::make_shared<Document>())->isHost = isHost;
    else
      outdate(path);
    check(path, open_[path]);
  }
  for (auto& [other, document] : open_)
    if (other != path && document->watched.contains(path))
      otherFileChanged(*document, other, dependentDelay);
}

void Checker::saved(const std::string& path) {
  std::lock_guard lock(mutex_);
  if (auto found = open_.find(path); found != open_.end()) {
    found->second->needsThorough = true;
    found->second->analyseAt = Clock::now();
    scheduled_.notify_all();
  }
}

void Checker::lookAtDisk() {
  std::lock_guard lock(mutex_);
  pollAt_ = {};
  scheduled_.notify_all();
}

void Checker::otherFileChanged(Document& document, const std::string& path, Clock::duration delay) {
  document.recheckAt = Clock::now() + delay;
  document.needsThorough = true;
  document.thorough.clear();
  outdate(path);
  scheduled_.notify_all();
}

bool Checker::isHost(const std::string& path) {
  std::lock_guard lock(mutex_);
  return open_.contains(path) && open_[path]->isHost;
}

void Checker::scheduleHost(const std::string& path, Document& document) {
  SharedText text = documents_.find(path), before = document.text;
  if (!text)
    return;
  ++document.generation;
  document.text = text;
  if (!document.analysed.empty()) {
    follow(document.analysed, *before, *text);
    publish(path);
  }
  if (!document.analysed.empty() || mentionsOpenCl(text->bytes())) {
    document.analyseAt = Clock::now() + (before ? analysisDelay : 0ms);
    scheduled_.notify_all();
  }
}

void Checker::check(const std::string& path, const std::shared_ptr<Document>& document) {
  if (document->isHost)
    return scheduleHost(path, *document);
  document->isStale = true;
  ++document->generation;
  document->analyseAt.reset();
  if (std::exchange(document->isChecking, true))
    return;
  ++checking_;
  runDetached([this, path, document] { checkLoop(path, document); });
}

void Checker::checkLoop(const std::string& path, const std::shared_ptr<Document>& document) {
  std::unique_lock lock(mutex_);
  auto isOpen = [&] { return open_.contains(path) && open_[path] == document; };
  while (std::exchange(document->isStale, false) && isOpen()) {
    Documents::Texts texts = documents_.texts();
    if (!texts.contains(path))
      break;
    Repairs repairs = document->repairs;
    auto show = [&](std::vector<Issue> issues, const Reading& reading,
                    std::vector<std::string> dependencies) {
      dependencies.append_range(reading.configFiles);
      std::lock_guard held(mutex_);
      const SharedText& text = texts.at(path);
      if (document->text && document->text != text)
        for (auto* earlier : {&document->analysed, &document->thorough})
          follow(*earlier, *document->text, *text);
      document->text = text;
      document->compiled = std::move(issues);
      document->repairs = repairs;
      document->options = reading.view.options;
      document->wasChecked = true;
      // Before publishing, or a change that the client makes on seeing these could be missed.
      auto known = std::exchange(document->watched, {});
      for (const std::string& file : dependencies)
        document->watched[file] = known.contains(file) ? known[file] : watchStamp(file);
      if (isOpen())
        publish(path);
      checked_.notify_all();
    };
    lock.unlock();
    try {
      settle({services_}, lanes_, path, texts, repairs,
             [&](const Reading& reading, editor::Checked checked) {
               show(explain(std::move(checked.problems), reading, repairs,
                            services_.get<Surveyor>().rootOf(path)),
                    reading, std::move(checked.dependencies));
             });
    } catch (const Cancelled&) {
      lock.lock();
      break;
    } catch (const std::exception& exception) {
      std::vector<std::string> files;
      for (std::lock_guard held(mutex_); const auto& [file, stamp] : document->watched)
        files.push_back(file);
      show({issueOf(failureOf(exception), *texts.at(path))},
           readingOf({services_}, path, {}, repairs), files);
    }
    lock.lock();
    // A header that was first read by this check may have been edited during it.
    for (const auto& [file, text] : documents_.texts())
      if (document->watched.contains(file) && (!texts.contains(file) || texts.at(file) != text))
        document->isStale = true;
  }
  document->isChecking = false;
  document->wasChecked = true;
  document->analyseAt = Clock::now() + analysisDelay;
  --checking_;
  checked_.notify_all();
  scheduled_.notify_all();
}

void Checker::pollDisk(std::unique_lock<std::mutex>& lock) {
  std::map<std::string, uint64_t> stamps;
  for (const auto& [path, document] : open_)
    stamps.insert(document->watched.begin(), document->watched.end());
  lock.unlock();
  lanes_.forgetClosed(documents_.texts());
  for (auto& [file, stamp] : stamps)
    stamp = watchStamp(file);
  lock.lock();
  for (auto& [path, document] : open_)
    for (auto& [file, stamp] : document->watched)
      if (stamps.contains(file) && std::exchange(stamp, stamps[file]) != stamps[file] &&
          !documents_.find(file))
        otherFileChanged(*document, path, {});
}

void Checker::watchLoop(const std::stop_token& stop) {
  std::stop_callback wake(stop, [this] {
    std::lock_guard held(mutex_);
    scheduled_.notify_all();
  });
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    if (Clock::now() >= pollAt_) {
      pollAt_ = Clock::now() + pollEvery;
      pollDisk(lock);
    }
    Clock::time_point now = Clock::now(), next = pollAt_;
    bool rechecked = false;
    for (auto& [path, document] : open_) {
      if (document->recheckAt && *document->recheckAt <= now) {
        document->recheckAt.reset();
        check(path, document);
        rechecked = true;
      }
      next = std::min(next, document->recheckAt.value_or(next));
    }
    if (rechecked && client_.supports("/workspace/semanticTokens/refreshSupport"))
      connection_.prompt("workspace/semanticTokens/refresh");
    // Stopping an analysis kills its worker, so one that is outdated gets a little while to finish.
    if (analysis_.document && analysis_.document->generation != analysis_.generation &&
        now - analysis_.since > pollEvery)
      analysis_.stop.request_stop();
    if (!stop.stop_requested())
      scheduled_.wait_until(lock, next);
  }
}

void Checker::addDeviceFindings(const std::string& method, const std::vector<std::string>& sources,
                                const std::vector<Finding>& findings,
                                const Documents::Texts& texts) {
  DeviceFindings added{method, {sources.begin(), sources.end()}};
  for (const Finding& finding : findings) {
    Scene scene(client_, texts, finding.file);
    if (!finding.file.starts_with('/'))
      continue;
    Issue& issue = added.byFile[finding.file].emplace_back(issueOf(finding, scene));
    issue.source = finding.rule == "compile" ? "driver" : "clscope " + nameOfFile(method);
  }
  std::lock_guard lock(mutex_);
  dropDeviceFindings([&](const DeviceFindings& earlier) {
    return earlier.method == method &&
           std::ranges::any_of(sources, [&](auto& file) { return earlier.sources.contains(file); });
  });
  for (const auto& [file, text] : texts)
    if ((added.sources.contains(file) || added.byFile.contains(file)) &&
        documents_.find(file) != text)
      return;
  if (!added.byFile.empty())
    for (const auto& [file, issues] : device_.emplace_back(std::move(added)).byFile)
      publish(file);
}

void Checker::dropDeviceFindings(const std::function<bool(const DeviceFindings&)>& isOutdated) {
  std::set<std::string> files;
  std::erase_if(device_, [&](const DeviceFindings& findings) {
    if (!isOutdated(findings))
      return false;
    for (const auto& [file, issues] : findings.byFile)
      files.insert(file);
    return true;
  });
  for (const std::string& file : files)
    publish(file);
}

void Checker::outdate(const std::string& path) {
  dropDeviceFindings([&](const DeviceFindings& findings) {
    return findings.sources.contains(path) || findings.byFile.contains(path);
  });
}

std::vector<Issue> Checker::allIssues(const std::string& path) const {
  std::vector<Issue> issues;
  auto addNew = [&](const std::vector<Issue>& more) {
    for (const Issue& issue : more)
      if (std::ranges::none_of(issues, [&](const Issue& other) {
            return other.begin <= issue.begin && issue.begin <= other.end &&
                   (other.message == issue.message || (other.included && issue.included));
          }))
        issues.push_back(issue);
  };
  if (auto found = open_.find(path); found != open_.end()) {
    issues = found->second->compiled;
    addNew(found->second->thorough);
    addNew(found->second->analysed);
  }
  for (const DeviceFindings& findings : device_)
    if (findings.byFile.contains(path))
      addNew(findings.byFile.at(path));
  return issues;
}

void Checker::publish(const std::string& path) {
  Scene scene(client_, documents_.texts(), path);
  Json params{{"uri", client_.uriOf(path)}, {"diagnostics", Json::array()}};
  if (auto found = open_.find(path); found != open_.end()) {
    // Its first check will publish.
    if (!found->second->text)
      return;
    scene.open[path] = found->second->text;
    params["version"] = found->second->text->version();
  }
  for (const Issue& issue : allIssues(path))
    params["diagnostics"].push_back(diagnosticOf(issue, scene));
  connection_.notify("textDocument/publishDiagnostics", std::move(params));
}

std::optional<View> Checker::viewOf(const std::string& path, Documents::Texts texts,
                                    const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (!checked_.wait(lock, stop, [&] { return !open_.contains(path) || open_[path]->wasChecked; }))
    throw Cancelled();
  if (!open_.contains(path))
    return std::nullopt;
  return View{path, std::move(texts), open_[path]->options, open_[path]->repairs.includer};
}

std::vector<Issue> Checker::issuesOf(const std::string& path, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (!checked_.wait(lock, stop, [&] { return !open_.contains(path) || !open_[path]->isChecking; }))
    throw Cancelled();
  return allIssues(path);
}

} // namespace clscope::lsp
