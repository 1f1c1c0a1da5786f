#pragma once

// What the server asks of an agent. The server decides what the agent keeps and forgets, so it
// never has to ask, and a warm run is one round trip.

#include "protocol/messages/build.h"
#include "protocol/messages/kernel.h"

namespace clscope {

struct Inventory {
  /// The OpenCL library that was loaded.
  std::string library;
  std::vector<Platform> platforms;
  std::vector<Failure> problems;
};
CLSCOPE_FIELDS(Inventory, library, platforms, problems)

struct InventoryRequest {
  static constexpr auto method = "inventory";
  using Result = Inventory;
  /// Variables to set before any driver is loaded.
  std::map<std::string, std::string> environment;
  /// If not empty, a folder to make and work in, for a driver that leaves files where it runs.
  std::string folder;
};
CLSCOPE_FIELDS(InventoryRequest, environment, folder)

struct CompileRequest {
  static constexpr auto method = "compile";
  using Result = BuiltProgram;
  uint32_t device = 0;
  /// The name to keep the program under.
  std::string program;
  std::string text;
  std::string options;
  std::vector<std::string> forget;
  /// Whether a message follows whose data is a binary, to load in place of the text.
  bool binary = false;
};
CLSCOPE_FIELDS(CompileRequest, device, program, text, options, forget, binary)

struct BinaryRequest {
  static constexpr auto method = "binary";
  using Result = std::string;
  std::string program;
};
CLSCOPE_FIELDS(BinaryRequest, program)

/// `order` and `type` are OpenCL's constants. The last size of an array counts its layers.
struct ImageSpec {
  ImageKind kind = ImageKind::image2d;
  uint32_t order = 0;
  uint32_t type = 0;
  std::vector<uint64_t> size;
};
CLSCOPE_FIELDS(ImageSpec, kind, order, type, size)

struct SamplerSpec {
  bool normalized = false;
  uint32_t addressing = 0;
  uint32_t filter = 0;
};
CLSCOPE_FIELDS(SamplerSpec, normalized, addressing, filter)

/// A buffer that is part or all of an earlier argument's.
struct Alias {
  uint32_t argument = 0;
  uint64_t offset = 0;
};
CLSCOPE_FIELDS(Alias, argument, offset)

/// Bytes of each element that belong to no field. A kernel may leave anything in them.
struct Padding {
  uint64_t offset = 0;
  uint64_t size = 0;
  uint64_t stride = 0;
};
CLSCOPE_FIELDS(Padding, offset, size, stride)

struct DeviceArgument {
  std::string name;
  ParameterKind kind = ParameterKind::value;
  /// In bytes. A buffer of none is a null pointer.
  uint64_t size = 0;
  /// A value, or the pattern that fills a buffer: a power of two of bytes, at most 128.
  std::string bytes;
  /// In place of a pattern, the name of data that the agent holds, or that follows if `sent`.
  std::optional<std::string> data;
  bool sent = false;
  /// Whether a launch may change it, so that it must be filled again before the next.
  bool restore = false;
  /// How many bytes to send back after the last launch.
  uint64_t readBack = 0;
  std::optional<ImageSpec> image;
  std::optional<SamplerSpec> sampler;
  std::optional<Alias> alias;
  /// Whether to send back a digest of all its bytes, with the padding as zeros.
  bool digest = false;
  std::vector<Padding> padding;
};
CLSCOPE_FIELDS(DeviceArgument, name, kind, size, bytes, data, sent, restore, readBack, image,
               sampler, alias, digest, padding)

struct Repetition {
  /// Whether an untimed launch comes first, where the agent has not made such a launch before.
  bool warmUp = false;
  /// 0 repeats until the median is stable or the budget is spent.
  uint32_t count = 1;
  double budgetSeconds = 1;
};
CLSCOPE_FIELDS(Repetition, warmUp, count, budgetSeconds)

/// One entry for each timed launch.
struct LaunchTimes {
  std::vector<uint64_t> queuedNs;
  std::vector<uint64_t> submittedNs;
  std::vector<uint64_t> executedNs;
  /// Modelled: less the time that a CPU driver's threads waited for their cores.
  std::vector<uint64_t> undisturbedNs;
  /// Whether the only sample is of a first launch, which alone spent the budget.
  bool cold = false;
  uint64_t uploadNs = 0;
  uint64_t uploadBytes = 0;
  uint64_t downloadNs = 0;
  uint64_t downloadBytes = 0;
  /// Wall time that the first launch took beyond its execution: some drivers compile there.
  uint64_t firstLaunchDelayNs = 0;
  /// By argument: its part of `uploadNs`.
  std::vector<uint64_t> fillNs;
  std::string printed;
  /// By argument name.
  std::map<std::string, std::string> digests;
  /// By step, if there are several: when it started, from the launch's start, and how long it took.
  std::vector<std::vector<uint64_t>> stepStartNs, stepNs;
};
CLSCOPE_FIELDS(LaunchTimes, queuedNs, submittedNs, executedNs, undisturbedNs, cold, uploadNs,
               uploadBytes, downloadNs, downloadBytes, firstLaunchDelayNs, fillNs, printed, digests,
               stepStartNs, stepNs)

struct Geometry {
  std::vector<uint64_t> global;
  /// Empty leaves it to the driver.
  std::vector<uint64_t> local;
  std::vector<uint64_t> offset;
};
CLSCOPE_FIELDS(Geometry, global, local, offset)

struct DeviceStep : Geometry {
  std::string kernel;
  /// Places in the launch's arguments.
  std::vector<uint32_t> arguments;
  /// Steps on one queue run in order. A step on queue 0 runs alone, between the others.
  uint32_t queue = 0;
};
CLSCOPE_FIELDS_WITH_BASE(DeviceStep, Geometry, kernel, arguments, queue)

/// What the agent does next in a watched launch, in this order.
struct WatchOrder {
  bool launch = false;
  /// Cut short when the last step ends.
  double waitSeconds = 0;
  bool collect = false;
  bool readVendorCounters = false;
  /// Then the outputs follow, if every step has ended.
  bool end = false;
};
CLSCOPE_FIELDS(WatchOrder, launch, waitSeconds, collect, readVendorCounters, end)

CLSCOPE_ENUM(StepState, queued, started, ended)

struct WatchReport {
  /// As they were before the records were collected.
  std::vector<StepState> steps;
  /// Unset unless they were asked for, and every autorun kernel has answered.
  std::optional<std::string> records;
  /// What clGetProfileDataDeviceIntelFPGA returned, if it was asked for and the platform has it.
  std::optional<int32_t> vendorStatus;
  /// At the end, the file that it has written.
  std::optional<std::string> vendorFile;
};
CLSCOPE_FIELDS(WatchReport, steps, records, vendorStatus, vendorFile)

/// Followed by one message with the data of each `sent` argument. Its events are `{launching: N}`
/// before launches, `{finished: true}` after the last, and `{output: ARGUMENT}` with data.
struct LaunchRequest {
  static constexpr auto method = "launch";
  using Result = LaunchTimes;
  std::string program;
  std::vector<DeviceStep> steps;
  std::vector<DeviceArgument> arguments;
  Repetition repetition;
  /// In place of the repetition, sends `{watching: WatchReport}` and receives a WatchOrder, in
  /// turn, until one says to end.
  bool watched = false;
  /// The kernel that completes the records, which are the last argument. Empty if there are none.
  std::string collector;
  /// Data to drop once this launch has no more need of it.
  std::vector<std::string> forget;
  /// How much of its buffers the agent may keep for the next launch.
  uint64_t spareBytes = 0;
  /// Whether an input that the last launch also had may stay as that left it. A faulty kernel can
  /// write to any buffer, so this is only for launches whose outputs are not used.
  bool reusesInputs = false;
};
CLSCOPE_FIELDS(LaunchRequest, program, steps, arguments, repetition, watched, collector, forget,
               spareBytes, reusesInputs)

} // namespace clscope
