#include "server/commands/analyze.h"

#include "protocol/messages/analyze.h"
#include "protocol/messages/prepare.h"
#include "server/analysis/facts.h"
#include "server/analysis/machine_code.h"
#include "server/analysis/profiles.h"
#include "server/analysis/rules.h"
#include "server/analysis/sarif.h"
#include "server/commands/registry.h"
#include "server/process/parallel.h"
#include "server/process/workers.h"
#include "server/workspace/files.h"
#include "server/workspace/options.h"
#include "server/workspace/project.h"
#include "server/workspace/run_file.h"
#include "server/workspace/survey.h"

#include <boost/algorithm/string/find_iterator.hpp>
#include <boost/algorithm/string/finder.hpp>

namespace clscope {
namespace {

namespace fs = std::filesystem;

constexpr double defaultTimeout = 300;

std::string textOf(const SourceInput& input) {
  auto open = input.unsaved.find(input.path);
  return open != input.unsaved.end() ? open->second : readText(input.path);
}

/// Each worker parses the headers and the helpers, so it should have several kernels to analyse.
size_t workersWorthHaving(const SourceInput& input) {
  std::string text = textOf(input);
  auto kernels = boost::make_find_iterator(text, boost::first_finder("kernel void"));
  return std::clamp<size_t>(std::distance(kernels, {}) / 4, 1, 8);
}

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

  SourceAnalysis check(const DeviceProfile& profile, bool ir, size_t cores) {
    request_.profile = profile;
    request_.dialect.addressBits = profile.addressBits;
    addMacrosOf(profile, request_.options);
    request_.ir = ir;
    SourceAnalysis analysis = analyzeInShares(
        cores > 1 && !request_.kernel ? std::min(workersWorthHaving(request_), cores) : 1);
    analysis.findings.append_range(problems_);
    return analysis;
  }

  void generate(bool assembly, SourceAnalysis& analysis) const {
    addMachineCode(context_, {request_, request_.profile}, call_, assembly, analysis);
  }

  void filter(std::vector<Finding>& findings) const { applyRules(findings, settings_, request_); }

private:
  SourceAnalysis analyzeInShares(size_t count) const {
    std::vector<SourceAnalysis> shares(count);
    inParallel(count, [&](size_t share) {
      AnalyzeSourceRequest request = request_;
      request.share = share;
      request.shares = count;
      shares[share] = context_.get<Workers>().call(request, call_);
    });
    SourceAnalysis all{.channels = shares[0].channels};
    for (SourceAnalysis& share : shares) {
      std::ranges::move(share.findings, std::back_inserter(all.findings));
      std::ranges::move(share.kernels, std::back_inserter(all.kernels));
    }
    // So that a file that does not compile gives the same result on any number of cores.
    bool broken = std::ranges::any_of(all.findings, [](const Finding& finding) {
      return finding.rule == "compile" && finding.severity == Severity::error;
    });
    if (broken && count > 1)
      return analyzeInShares(1);
    return all;
  }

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
  std::string text = textOf(input);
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
  files.append_range(found);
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
      analyses[index] =
          file.check(profile, request.ir.value_or(false), coreCount() / launches.size());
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
          !std::ranges::contains(result.findings, finding))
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

const Command<AnalyzeRequest> analyzeCommand(analyze);

} // namespace

std::vector<Finding> checkSource(const Context& context, const SourceInput& input) {
  FileAnalysis file(context, input, {});
  std::vector<Finding> findings = file.check(file.profile({}, "generic"), false, 1).findings;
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
