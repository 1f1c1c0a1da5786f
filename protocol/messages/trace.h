#pragma once

// Times are measured, in nanoseconds since the first traced call. Counts are exact.

#include "protocol/messages/profile.h"

namespace clscope {

struct Durations {
  uint64_t totalNs = 0;
  uint64_t minNs = 0;
  uint64_t maxNs = 0;
};
CLSCOPE_FIELDS(Durations, totalNs, minNs, maxNs)

/// One API function, with the host's time inside it.
struct CallSummary : Durations {
  std::string name;
  uint64_t count = 0;
  /// How often it failed, by the error's name.
  std::map<std::string, uint64_t> failures;
};
CLSCOPE_FIELDS_WITH_BASE(CallSummary, Durations, name, count, failures)

/// Some launches of a kernel, with the device's time.
struct Launches : Durations {
  uint64_t launches = 0;
  /// How many of them the device had finished and timed.
  uint64_t timed = 0;
  /// Among all launches of the kernel, from 0. "NAME:INDEX" in `capture` selects it.
  uint64_t slowestIndex = 0;
};
CLSCOPE_FIELDS_WITH_BASE(Launches, Durations, launches, timed, slowestIndex)

struct LaunchShape : Launches {
  std::vector<uint64_t> global;
  /// Empty if the driver chose.
  std::vector<uint64_t> local;
};
CLSCOPE_FIELDS_WITH_BASE(LaunchShape, Launches, global, local)

struct KernelSummary : Launches {
  std::string name;
  /// The 32 that took longest.
  std::vector<LaunchShape> shapes;
};
CLSCOPE_FIELDS_WITH_BASE(KernelSummary, Launches, name, shapes)

/// One kind of command that moves data, with the device's time.
struct TransferSummary : Durations {
  /// Such as "ReadBuffer".
  std::string name;
  uint64_t count = 0;
  uint64_t blocking = 0;
  uint64_t bytes = 0;
  /// Unset for maps, which need not move anything, and where nothing was timed.
  std::optional<double> bytesPerSecond;
};
CLSCOPE_FIELDS_WITH_BASE(TransferSummary, Durations, name, count, blocking, bytes, bytesPerSecond)

/// All builds of one source with the same options.
struct BuildSummary {
  /// "source", "binary", "il", "built-in" or "link".
  std::string from;
  std::string options;
  std::string log;
  bool succeeded = false;
  uint64_t count = 0;
  uint64_t totalNs = 0;
  /// Those that the application created.
  std::vector<std::string> kernels;
  /// A copy of the source, in the log's folder.
  std::optional<std::string> source;
};
CLSCOPE_FIELDS(BuildSummary, from, options, log, succeeded, count, totalNs, kernels, source)

/// Objects that the application had not released.
struct Leak {
  /// Such as "cl_mem".
  std::string type;
  /// The function that created them.
  std::string createdBy;
  uint64_t count = 0;
  uint64_t bytes = 0;
};
CLSCOPE_FIELDS(Leak, type, createdBy, count, bytes)

struct Advice {
  /// Such as "idle-device". docs/tracing.md lists them.
  std::string rule;
  std::string message;
  std::string fix;
  uint64_t costNs = 0;
};
CLSCOPE_FIELDS(Advice, rule, message, fix, costNs)

CLSCOPE_ENUM(Activity, call, wait, build, kernel, transfer, other, failed)

struct SpanName {
  std::string name;
  Activity activity = Activity::call;
};
CLSCOPE_FIELDS(SpanName, name, activity)

/// A call or a command; or, if `count` is over 1, a run of short ones.
struct Span {
  uint64_t startNs = 0;
  uint64_t durationNs = 0;
  /// An index into the timeline's `names`. For a run, that of its longest member.
  uint32_t name = 0;
  std::optional<uint64_t> count;
  /// For a run: the sum of its members' durations.
  std::optional<uint64_t> busyNs;
  /// For one command: when it was enqueued.
  std::optional<uint64_t> enqueuedNs;
  /// For one launch: "NAME:INDEX" in `capture` selects it.
  std::optional<uint64_t> launchIndex;
  /// Sizes, bytes or an error's name.
  std::optional<std::string> detail;
  /// It had not finished, so it is drawn up to the end of the trace.
  std::optional<bool> running;
};
CLSCOPE_FIELDS(Span, startNs, durationNs, name, count, busyNs, enqueuedNs, launchIndex, detail,
               running)

CLSCOPE_ENUM(LaneKind, thread, queue)

struct Lane {
  LaneKind kind = LaneKind::thread;
  std::string name;
  uint32_t process = 0;
  /// By start. They overlap on an out-of-order queue, and where a callback calls OpenCL.
  std::vector<Span> spans;
};
CLSCOPE_FIELDS(Lane, kind, name, process, spans)

/// A stretch of a trace in a bounded number of spans, however many calls it holds.
struct Timeline {
  uint64_t fromNs = 0;
  uint64_t toNs = 0;
  /// Spans shorter than this were merged into runs. 0 if none was.
  uint64_t resolutionNs = 0;
  std::vector<SpanName> names;
  std::vector<Lane> lanes;
};
CLSCOPE_FIELDS(Timeline, fromNs, toNs, resolutionNs, names, lanes)

struct Capture {
  std::string kernel;
  uint64_t index = 0;
  /// Either the run file, or why there is none.
  std::optional<std::string> runFile;
  std::optional<std::string> refused;
};
CLSCOPE_FIELDS(Capture, kernel, index, runFile, refused)

struct TraceResult : CommandResult {
  std::vector<std::string> command;
  std::string folder;
  /// Where the log is. opencl/trace reads it again, and opencl/timeline zooms into it.
  std::string log;
  /// The application had not ended: this is a snapshot.
  bool live = false;
  /// As a shell gives it: 128 + N after signal N. Unset if it has not ended.
  std::optional<uint32_t> exitStatus;
  /// Such as "exit status 0" or "Segmentation fault".
  std::optional<std::string> ended;
  /// The end of the application's stdout and stderr, unless it had the terminal.
  std::string printed;
  std::vector<std::string> devices;
  uint64_t durationNs = 0;
  /// While at least one command was executing.
  uint64_t deviceBusyNs = 0;
  /// Of buffers, images and shared virtual memory, in the process that had most.
  uint64_t peakMemoryBytes = 0;
  /// Commands that were enqueued and not seen to end.
  uint64_t unfinished = 0;
  /// Each of these lists has the costliest first.
  std::vector<CallSummary> calls;
  std::vector<KernelSummary> kernels;
  std::vector<TransferSummary> transfers;
  std::vector<BuildSummary> builds;
  std::vector<Leak> leaks;
  std::vector<Advice> advice;
  Timeline timeline;
  std::vector<Capture> captures;
  /// Of the first capture, if `profile` was asked for.
  std::optional<ProfileResult> profile;
  /// Set where the platform has clGetProfileDataDeviceIntelFPGA.
  std::optional<VendorCounters> vendor;
  /// What is missing from the figures, and why.
  std::vector<std::string> caveats;
};
CLSCOPE_FIELDS_WITH_BASE(TraceResult, CommandResult, command, folder, log, live, exitStatus, ended,
                         printed, devices, durationNs, deviceBusyNs, peakMemoryBytes, unfinished,
                         calls, kernels, transfers, builds, leaks, advice, timeline, captures,
                         profile, vendor, caveats)

/// With a `command`, runs it until it ends or the request is cancelled. With only a `log`, reads
/// that, even while another request or process is still writing it.
struct TraceRequest : Placement {
  static constexpr auto method = "opencl/trace";
  using Result = TraceResult;
  std::vector<std::string> command;
  std::optional<std::string> folder;
  std::map<std::string, std::string> environment;
  std::optional<std::string> log;
  std::optional<std::string> hook;
  std::vector<std::string> capture;
  std::optional<uint32_t> slowest;
  std::optional<bool> profile;
  std::optional<std::string> captureFolder;
  std::optional<std::string> saveOptions;
  std::optional<std::string> chrome;

  static constexpr FieldHelp help[] = {
      {"command", "The application and its arguments."},
      {"folder", "The application's working folder."},
      {"environment", "Variables to add to the application's environment."},
      {"log", "The folder to record into or, without a command, to read."},
      {"hook", "Use only one way into the application: layer, preload or stand-in."},
      {"capture", "Launches to save as run files: KERNEL or KERNEL:INDEX, counting from 0."},
      {"slowest", "Run again, and capture the slowest launch of this many of the hottest kernels."},
      {"profile", "Profile the first capture by line; by default, that of the hottest kernel."},
      {"captureFolder", "Where run files go. The default is clscope-captures in `folder`."},
      {"saveOptions", "Add the recorded build options to this clscope.json."},
      {"chrome", "Export every call and command to this file, as Chrome trace JSON."}};
};
CLSCOPE_FIELDS_WITH_BASE(TraceRequest, Placement, command, folder, environment, log, hook, capture,
                         slowest, profile, captureFolder, saveOptions, chrome)

struct TimelineResult : CommandResult {
  Timeline timeline;
};
CLSCOPE_FIELDS_WITH_BASE(TimelineResult, CommandResult, timeline)

/// A stretch of a log, in more detail than the trace's own timeline has. The lanes are the same.
struct TimelineRequest {
  static constexpr auto method = "opencl/timeline";
  using Result = TimelineResult;
  std::string log;
  uint64_t fromNs = 0;
  std::optional<uint64_t> toNs;
  /// About the most to return, over all lanes.
  uint32_t spans = 20000;
};
CLSCOPE_FIELDS(TimelineRequest, log, fromNs, toNs, spans)

} // namespace clscope
