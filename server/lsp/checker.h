#pragma once

#include "server/lsp/connection.h"
#include "server/lsp/issues.h"

#include <thread>

namespace clscope::lsp {

/// Keeps the diagnostics of open documents up to date. Clang's come at once, on a thread for each
/// document that changed. The slow analyses follow once typing pauses, in other workers.
/// Thread-safe.
class Checker {
public:
  Checker(Services& services, Connection& connection, Client& client, Lanes& lanes);
  ~Checker();

  /// Called when Documents has gained, changed or lost the file.
  /// `isHost` counts when it is gained: C or C++ gets only the checks of its calls of OpenCL.
  void changed(const std::string& path, bool isHost = false);
  bool isHost(const std::string& path);
  void saved(const std::string& path);
  /// Looks now for files that changed on disk, as it does every second anyway.
  void lookAtDisk();
  /// Shows what a command found on a device, until it runs again or the code changes. `texts` are
  /// those from before it started.
  void addDeviceFindings(const std::string& method, const std::vector<std::string>& sources,
                         const std::vector<Finding>& findings, const Documents::Texts& texts);

  /// These wait: for the document's first check, and for the one of its current text. There is no
  /// view of a document that is not open.
  std::optional<View> viewOf(const std::string& path, Documents::Texts texts,
                             const std::stop_token& stop);
  std::vector<Issue> issuesOf(const std::string& path, const std::stop_token& stop);

private:
  struct Document {
    bool isStale = false, isChecking = false, wasChecked = false, isHost = false;
    /// Counts the checks that have been asked for.
    uint64_t generation = 0;
    Repairs repairs;
    /// With the repairs.
    CompileOptions options;
    /// What the issues below refer to.
    SharedText text;
    std::vector<Issue> compiled, analysed;
    /// What only a parse of everything finds. It is repeated when other files change, or on saving.
    std::vector<Issue> thorough;
    bool needsThorough = true;
    /// The last survey in which what the document lacks was looked for.
    std::weak_ptr<const Survey> survey;
    /// Stamps of the files on which the diagnostics depend.
    std::map<std::string, uint64_t> watched;
    std::optional<Clock::time_point> recheckAt, analyseAt;
  };
  struct DeviceFindings {
    std::string method;
    std::set<std::string> sources;
    std::map<std::string, std::vector<Issue>> byFile;
  };

  // All but the three loops are called with the mutex held.
  void check(const std::string& path, const std::shared_ptr<Document>& document);
  void scheduleHost(const std::string& path, Document& document);
  void checkLoop(const std::string& path, const std::shared_ptr<Document>& document);
  void watchLoop(const std::stop_token& stop);
  void analyseLoop(const std::stop_token& stop);
  void analyse(const std::string& path, Document& document, std::unique_lock<std::mutex>& lock);
  void pollDisk(std::unique_lock<std::mutex>& lock);
  void otherFileChanged(Document& document, const std::string& path, Clock::duration delay);
  void dropDeviceFindings(const std::function<bool(const DeviceFindings&)>& isOutdated);
  void outdate(const std::string& path);
  std::vector<Issue> allIssues(const std::string& path) const;
  void publish(const std::string& path);

  Services& services_;
  Connection& connection_;
  Client& client_;
  Lanes& lanes_;
  Documents& documents_;

  std::mutex mutex_;
  std::condition_variable_any checked_, scheduled_;
  std::map<std::string, std::shared_ptr<Document>> open_;
  std::vector<DeviceFindings> device_;
  size_t checking_ = 0;
  Clock::time_point pollAt_;
  /// The slow analysis that is running, if one is.
  struct {
    const Document* document = nullptr;
    uint64_t generation = 0;
    Clock::time_point since;
    std::stop_source stop;
  } analysis_;
  std::jthread watcher_, analyst_;
};

} // namespace clscope::lsp
