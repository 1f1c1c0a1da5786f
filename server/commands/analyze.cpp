#include "server/commands/analyze.h"

#include "protocol/messages/analyze.h"
#include "protocol/messages/prepare.h"
#include "server/analysis/facts.h"
#include "server/analysis/machine_code.h"
#include "server/analysis/profiles.h"
#include "server/analysis/rules.h"
#include "server/analysis/sarif.h"
#include "server/commands/registry.h"
#include "server/process/workers.h"
#include "server/workspace/files.h"
#include "server/workspace/options.h"
#include "server/workspace/project.h"
#include "server/workspace/run_file.h"
#include "server/workspace/survey.h"

#include <atomic>
#include <future>

namespace clscope {
namespace {

namespace fs = std::filesystem;

constexpr double defaultTimeout = 300;

/// The analysis of one source file.
class FileAnalysis {
public:
  FileAnalysis(const Context& context, SourceInput input, const Launch& launch)
      : context_(context), settings_(resolveSettings(context, input.path)),
        request_{std::move(input)},
        call_{"analyse " + request_.path, context.stop, launch.timeout.value_or(defaultTimeout)} {
    request_.kernel = launch.kernel;
    if (hasFacts(launch))
      addLaunch(launch);
    else if (launch.defines.empty())
      addLaunchesBeside();
  }

  /// The one that was asked for, or else the project's.
  DeviceProfile profile(const std::optional<DeviceProfile>& chosen, const char* fallback) const {
    return chosen ? *chosen : profileNamed(settings_.profile.value_or(fallback));
  }

  SourceAnalysis check(const DeviceProfile& profile, bool ir) {
    request_.profile = profile;
    request_.dialect.addressBits = profile.addressBits;
    addMacrosOf(profile, request_.options);
    request_.ir = ir;
    SourceAnalysis analysis = context_.get<Workers>().call(request_, call_);
    analysis.findings.insert(analysis.findings.end(), problems_.begin(), problems_.end());
    return analysis;
  }

  void generate(bool assembly, SourceAnalysis& analysis) const {
    addMachineCode(context_, {request_, request_.profile}, call_, assembly, analysis);
  }

  void filter(std::vector<Finding>& findings) const { applyRules(findings, settings_, request_); }

private:
  void addLaunch(const Launch& launch) {
    // Values can be read only once their types are known.
    if (!launch.args.empty() && !prepared_)
      prepared_ = context_.get<Workers>().call(PrepareRequest{request_}, call_);
    if (!prepared_ || !hasErrors(prepared_->findings))
      request_.launches.push_back(
          factsOf(launch, prepared_ ? prepared_->kernels : std::vector<Signature>()));
  }

  void addLaunchesBeside() {
    auto launches = launchesBeside(context_, request_.path);
    if (launches.empty())
      return;
    // A file is compiled once, so only the launches that share the first one's options apply.
    const CompileOptions& options = launches.begin()->second;
    merge(request_.options, options);
    for (const auto& [path, launch] : launches) {
      try {
        if (options == launch)
          addLaunch(launch);
      } catch (const PeerLost&) {
        throw;
      } catch (const Error& error) {
        problems_.push_back({{path},
                             "run-file",
                             Severity::hint,
                             "its launch was not used: " + error.failure.cause});
      }
    }
  }

  const Context& context_;
  ResolvedSettings settings_;
  AnalyzeSourceRequest request_;
  Call call_;
  std::optional<PreparedSource> prepared_;
  std::vector<Finding> problems_;
};

HostAnalysis analyzeHostFile(const Context& context, const SourceInput& input,
                             const std::vector<std::string>& kernelFiles, double timeout) {
  HostAnalysis analysis =
      analyzeHost(context, input, kernelFiles, {"analyse " + input.path, context.stop, timeout});
  applyRules(analysis.findings, resolveSettings(context, input.path), input);
  return analysis;
}

/// Some projects keep their kernels in .c files.
bool isHostCode(const SourceInput& input) {
  if (!isHostFile(input.path))
    return false;
  auto open = input.unsaved.find(input.path);
  std::string text = open != input.unsaved.end() ? open->second : readText(input.path);
  return mentionsOpenCl(text) || !findWord(text, "__kernel");
}

void addSourcesIn(const std::string& folder, std::vector<std::string>& files) {
  std::set<std::string> found;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::skip_permission_denied),
       end;
       entry != end; ++entry) {
    if (entry->path().filename().native().starts_with('.'))
      entry.disable_recursion_pending();
    else if ((entry->path().extension() == ".cl" || entry->path().extension() == ".clcpp") &&
             entry->is_regular_file())
      found.insert(entry->path().lexically_normal());
  }
  if (found.empty())
    fail(Blame::input, "find the sources", folder + " holds no .cl or .clcpp file",
         "Name a folder that does, or name the files themselves.");
  files.insert(files.end(), found.begin(), found.end());
}

std::vector<Launch> launchesOf(const Context& context, const AnalyzeRequest& request) {
  std::vector<std::string> paths = request.sources, files;
  if (!request.source.empty())
    paths.insert(paths.begin(), request.source);
  if (paths.empty())
    fail(Blame::input, "read the parameters", "there is nothing to analyse",
         R"(Give "source" or "sources".)");
  for (const std::string& given : paths)
    if (std::string path = absolutePath(given); fs::is_directory(path))
      addSourcesIn(path, files);
    else
      files.push_back(path);

  std::vector<Launch> launches;
  std::set<std::string> seen;
  for (const std::string& file : files) {
    Launch launch = request;
    launch.source = file;
    if (seen.insert(file).second)
      launches.push_back(resolveLaunch(context, launch));
  }
  return launches;
}

/// Runs `work` for each index, on every core. The first exception stops what has not started.
void inParallel(size_t count, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  auto drain = [&] {
    try {
      for (size_t index = 0; (index = next++) < count;)
        work(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min<size_t>(count, std::thread::hardware_concurrency()))
    helpers.push_back(std::async(std::launch::async, drain));
  drain();
  for (auto& helper : helpers)
    helper.get();
}

AnalyzeResult analyze(const Context& context, const AnalyzeRequest& request) {
  for (const auto& path : {request.sarif, request.saveProfile})
    if (path)
      requireWritable(absolutePath(*path));
  std::vector<Launch> launches = launchesOf(context, request);
  std::optional<DeviceProfile> chosen;
  if (request.profile)
    chosen = profileNamed(*request.profile);
  else if (request.device || request.target)
    chosen = captureProfile(context, request);

  AnalyzeResult result;
  bool assembly = request.assembly.value_or(false);
  std::vector<SourceAnalysis> analyses(launches.size());
  std::vector<std::string> kernelFiles;
  for (const Launch& launch : launches)
    if (isKernelSource(launch.source))
      kernelFiles.push_back(launch.source);
  std::atomic<size_t> done = 0;
  inParallel(launches.size(), [&](size_t index) {
    const Launch& launch = launches[index];
    context.progress("Analysing " + fs::path(launch.source).filename().string(),
                     double(done++) / launches.size());
    try {
      SourceInput input = resolveSource(context, launch.source, launch);
      FileAnalysis file(context, input, launch);
      DeviceProfile profile = file.profile(chosen, assembly ? "amd" : "generic");
      if (index == 0)
        result.profile = profile;
      if (isHostCode(input)) {
        analyses[index].findings =
            analyzeHostFile(context, input, kernelFiles, launch.timeout.value_or(defaultTimeout))
                .findings;
        return;
      }
      analyses[index] = file.check(profile, request.ir.value_or(false));
      file.generate(assembly, analyses[index]);
      file.filter(analyses[index].findings);
    } catch (const PeerLost& lost) {
      if (launches.size() == 1)
        throw;
      analyses[index].findings.push_back(
          {{launch.source}, "not-analysed", Severity::error, lost.failure.cause});
    }
  });

  for (size_t index = 0; index < launches.size(); ++index) {
    result.files.push_back(launches[index].source);
    std::ranges::move(analyses[index].kernels, std::back_inserter(result.kernels));
    std::ranges::move(analyses[index].channels, std::back_inserter(result.channels));
    // Sources that share a header share its findings.
    for (Finding& finding : analyses[index].findings)
      if (finding.file == launches[index].source ||
          std::ranges::count(result.findings, finding) == 0)
        result.findings.push_back(std::move(finding));
  }
  if (const Launch& launch = launches[0];
      launch.kernel && result.kernels.empty() && !hasErrors(result.findings))
    kernelOf(launch, context.get<Workers>()
                         .call(PrepareRequest{resolveSource(context, launch.source, launch)},
                               {"list the kernels", context.stop})
                         .kernels);
  if (request.sarif)
    writeAtomically(absolutePath(*request.sarif), {sarifOf(result.findings)});
  if (request.saveProfile)
    writeAtomically(absolutePath(*request.saveProfile),
                    {dumpJson(encode(result.profile), 2), "\n"});
  return result;
}

const Command<AnalyzeRequest> command(analyze);

} // namespace

std::vector<Finding> checkSource(const Context& context, const SourceInput& input) {
  FileAnalysis file(context, input, {});
  std::vector<Finding> findings = file.check(file.profile({}, "generic"), false).findings;
  std::erase_if(findings, [](const Finding& finding) {
    return finding.rule == "compile" || finding.rule == "run-file";
  });
  file.filter(findings);
  return findings;
}

HostAnalysis checkHost(const Context& context, const SourceInput& input) {
  HostAnalysis analysis = analyzeHostFile(context, input, {}, defaultTimeout);
  std::erase_if(analysis.findings, [](const Finding& one) { return one.rule == "host-code"; });
  return analysis;
}

} // namespace clscope
