#include "protocol/messages/trace.h"

#include "server/commands/registry.h"
#include "server/observe/vendor_counters.h"
#include "server/process/peer.h"
#include "server/trace/application.h"
#include "server/trace/capture.h"
#include "server/trace/chrome.h"
#include "server/trace/folder.h"
#include "server/trace/hook.h"
#include "server/trace/project_options.h"
#include "server/trace/remote.h"
#include "server/trace/summary.h"
#include "server/trace/timeline.h"
#include "server/workspace/files.h"

#include "protocol/intel_fpga.h"

#include <fmt/format.h>

#include <filesystem>

namespace clscope::trace {
namespace {

[[noreturn]] void refuse(std::string cause, std::string fix) {
  fail(Blame::input, "read the request", std::move(cause), std::move(fix));
}

/// The last finished log that was read, so that zooming reads only the chunks in view.
class RecentLog {
public:
  std::shared_ptr<const Log> open(const std::string& path, const std::stop_token& stop) {
    runInfoOf(path);
    auto changed = std::filesystem::last_write_time(path);
    std::unique_lock lock(mutex_);
    if (log_ && log_->path == path && changed_ == changed && !log_->live)
      return log_;
    lock.unlock();
    auto log = std::make_shared<const Log>(path, stop);
    lock.lock();
    changed_ = changed;
    return log_ = log;
  }

private:
  std::mutex mutex_;
  std::shared_ptr<const Log> log_;
  std::filesystem::file_time_type changed_;
};

bool isRemote(const TraceRequest& request) { return request.target.value_or("local") != "local"; }

Ending recordHere(const Context& context, const TraceRequest& request, const std::string& log) {
  Hook hook{companionPath(tracerName), log, request.hook, request.capture,
            request.saveOptions.has_value()};
  return run(context,
             {request.command, absolutePath(request.folder.value_or(".")),
              tracerEnvironment(hook, request.environment), outputFileOf(log), request.timeout});
}

/// Runs the application under the tracer, and returns the log's folder.
std::string record(const Context& context, TraceRequest request,
                   const std::optional<std::string>& folder, const std::vector<Capture>& captures) {
  NewLog log(folder);
  RunInfo info{request.command, request.folder.value_or(".")};
  if (!isRemote(request))
    info.folder = absolutePath(info.folder);
  log.describe(info);
  request.environment.try_emplace(intel_fpga::profilingVariable, "1");
  request.capture.clear();
  std::ranges::transform(captures, std::back_inserter(request.capture), keyOf);
  // A console is the application's for now.
  if (!context.console)
    context.progress("Tracing " + request.command[0]);
  Ending ending = (isRemote(request) ? recordRemotely : recordHere)(context, request, log.path());
  info.exitStatus = ending.status;
  info.ended = ending.description;
  log.describe(info);
  if (context.stop.stop_requested())
    throw Cancelled();
  return log.path();
}

/// Lets `clscope trace FOLDER` read a log, and refuses what it can before the application runs.
TraceRequest checked(TraceRequest request) {
  if (request.command.size() == 1 && !request.log && isLog(request.command[0]))
    request.log = std::exchange(request.command, {})[0];
  if (request.command.empty() && !request.log)
    refuse("there is neither a command to trace nor a log to read", "Give \"command\" or \"log\".");
  if (request.command.empty() && request.slowest)
    refuse("capturing the slowest launches runs the application again", "Give its command.");
  if (isRemote(request) && request.saveOptions)
    refuse("the build options of an application on a target name that machine's folders",
           "Trace without saving them, and copy what applies from the list of builds.");
  if (request.device)
    refuse("a traced application chooses its own device", "Leave the device out.");
  if (request.timeout && *request.timeout <= 0)
    refuse("the time-out is not above 0", "Give it in seconds.");
  for (auto* path : {&request.chrome, &request.saveOptions})
    if (*path)
      requireWritable(** path = absolutePath(**path));
  return request;
}

std::vector<Capture> slowestLaunches(const std::vector<KernelSummary>& kernels, size_t count) {
  std::vector<Capture> captures;
  for (const KernelSummary& kernel : std::span(kernels).first(std::min(count, kernels.size())))
    captures.push_back({kernel.name, kernel.slowestIndex});
  return captures;
}

void addProfile(const Context& context, const TraceRequest& request, TraceResult& result) {
  if (result.captures.empty() || !result.captures[0].runFile) {
    result.caveats.emplace_back("There is no line profile, because no launch was captured.");
    return;
  }
  // The trace is worth having even if this fails.
  try {
    result.profile = decode<ProfileResult>(commands().at(ProfileRequest::method)(
        context,
        {{"source", *result.captures[0].runFile}, {"target", request.target.value_or("local")}}));
    result.findings = result.profile->findings;
  } catch (const Error& error) {
    result.caveats.push_back(
        fmt::format("There is no line profile: {}. {}", error.failure.cause, error.failure.fix));
  }
}

std::optional<VendorCounters> vendorCountersOf(const Log& log) {
  const auto& statuses = log.vendorStatuses;
  if (statuses.empty())
    return std::nullopt;
  std::string file = std::filesystem::path(log.path) / intel_fpga::counterFile;
  return describeVendorCounters(statuses.back(), std::ranges::count(statuses, CL_SUCCESS),
                                log.vendorDevice.contains("Emulat"),
                                std::filesystem::exists(file) ? std::optional(file) : std::nullopt);
}

TraceResult traceApplication(const Context& context, const TraceRequest& given) {
  TraceRequest request = checked(given);
  std::vector<Capture> chosen;
  std::ranges::transform(request.capture, std::back_inserter(chosen), parseCapture);
  off_t inputStart = context.console ? ::lseek(STDIN_FILENO, 0, SEEK_CUR) : -1;
  auto log = context.get<RecentLog>().open(request.command.empty()
                                               ? absolutePath(*request.log)
                                               : record(context, request, request.log, chosen),
                                           context.stop);
  TraceResult result = summarise(*log, context.stop);
  result.vendor = vendorCountersOf(*log);
  if (request.chrome)
    exportChromeTrace(*log, *request.chrome, context.stop);
  if (request.saveOptions)
    std::ranges::move(saveOptions(*log, *request.saveOptions), std::back_inserter(result.caveats));

  std::string captureFolder = absolutePath(request.captureFolder.value_or(absolutePath(
      "clscope-captures", absolutePath(isRemote(request) ? "." : request.folder.value_or(".")))));
  auto write = [&](const Log& from, const std::vector<KernelSummary>& kernels,
                   std::span<const Capture> captures) {
    for (const Capture& capture : captures)
      writeCapture(context, from, kernels, captureFolder, result.captures.emplace_back(capture));
  };
  write(*log, result.kernels, chosen);

  // Which launch is slowest is known only afterwards, when its inputs are gone.
  auto slowest = slowestLaunches(
      result.kernels, request.slowest.value_or(request.profile == true && chosen.empty()));
  if (!slowest.empty() && !request.command.empty()) {
    if (inputStart >= 0)
      ::lseek(STDIN_FILENO, inputStart, SEEK_SET);
    Log again(record(context, request, log->path + "/again", slowest), context.stop);
    write(again, summarise(again, context.stop).kernels, slowest);
    std::filesystem::remove_all(again.path);
  }
  if (request.profile == true)
    addProfile(context, request, result);
  return result;
}

TimelineResult zoom(const Context& context, const TimelineRequest& request) {
  auto log = context.get<RecentLog>().open(absolutePath(request.log), context.stop);
  uint64_t toNs = request.toNs.value_or(std::max(log->durationNs, request.fromNs));
  if (toNs < request.fromNs || request.spans > 1'000'000)
    refuse("the window ends before it starts, or over a million spans are asked for",
           "Correct \"fromNs\", \"toNs\" or \"spans\".");
  TimelineBuilder builder(*log, request.fromNs, toNs, request.spans);
  log->forEach(context.stop, [&](const Entry& entry) { builder.add(entry); }, request.fromNs, toNs);
  return {{}, builder.finish()};
}

const Command<TraceRequest> traceCommand(traceApplication);
const Command<TimelineRequest> timelineCommand(zoom);

} // namespace
} // namespace clscope::trace
