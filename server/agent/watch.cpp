#include "server/agent/watch.h"

#include "protocol/codec.h"
#include "protocol/intel_fpga.h"
#include "server/agent/printed.h"

#include <fstream>
#include <thread>

namespace clscope {
namespace {

using namespace std::chrono_literals;

bool waitUntil(double seconds, const auto& holds) {
  for (auto start = Clock::now(); !holds(); std::this_thread::sleep_for(500us))
    if (Clock::now() - start >= seconds * 1s)
      return false;
  return true;
}

/// Reads the records on a queue of its own, beside the kernels that are writing them.
class Collector {
public:
  Collector(const LaunchRequest& request, const LoadedProgram& program,
            const DeviceArguments& arguments)
      : queue_(program.device->queueNumbered(UINT32_MAX)),
        kernel_(createKernel(program, request.collector)), buffer_(arguments.lastBuffer()),
        bytes_(request.arguments.back().size) {
    arguments.pass(request.arguments.size() - 1, kernel_.get(), 0);
  }

  /// Gives nothing while an autorun kernel has yet to answer. The next call goes on waiting.
  std::optional<std::string> collect() {
    constexpr auto step = "collect the counts";
    if (!pending_) {
      size_t one = 1;
      cl_event event = nullptr;
      check(OPENCL(clEnqueueNDRangeKernel)(queue_, kernel_.get(), 1, nullptr, &one, &one, 0,
                                           nullptr, &event),
            step);
      pending_.reset(event);
      OPENCL(clFlush)(queue_);
    }
    if (!waitUntil(0.5, [&] { return hasEnded(pending_.get()); }))
      return std::nullopt;
    pending_.reset();
    std::string records(bytes_, '\0');
    check(OPENCL(clEnqueueReadBuffer)(queue_, buffer_, CL_TRUE, 0, records.size(), records.data(),
                                      0, nullptr, nullptr),
          step);
    return records;
  }

private:
  cl_command_queue queue_;
  Owned<cl_kernel> kernel_;
  cl_mem buffer_;
  size_t bytes_;
  Owned<cl_event> pending_;
};

std::optional<int32_t> readVendorCounters(const LoadedProgram& program) {
  cl_device_id device = program.device->id;
  auto* platform = query<cl_platform_id>(OPENCL(clGetDeviceInfo), device, CL_DEVICE_PLATFORM);
  // An old driver's table may end before the function that looks others up.
  if (!queryText(OPENCL(clGetPlatformInfo), platform, CL_PLATFORM_NAME).contains("FPGA"))
    return std::nullopt;
  void* function =
      OPENCL(clGetExtensionFunctionAddressForPlatform)(platform, intel_fpga::counterFunction);
  if (!function)
    return std::nullopt;
  return intel_fpga::readCounters(function, device, program.handle.get());
}

} // namespace

void watch(const LaunchRequest& request, const LoadedProgram& program,
           const DeviceArguments& arguments, Steps& steps, Channel& channel, LaunchTimes& times) {
  std::optional<Collector> collector;
  if (!request.collector.empty())
    collector.emplace(request, program, arguments);
  WatchReport report;
  bool launched = false, running = false;
  for (WatchOrder order; channel.send({{"watching", encode(report)}}), !order.end;) {
    order = decode<WatchOrder>(channel.receive());
    if (order.launch) {
      if (std::exchange(launched, true))
        arguments.restore();
      steps.enqueue(true);
      running = true;
    }
    waitUntil(order.waitSeconds, [&] { return running && steps.allEnded(); });
    report = {steps.states()};
    if (running && std::ranges::count(report.steps, StepState::ended) == std::ssize(report.steps)) {
      steps.finish(times);
      running = false;
    }
    if (order.collect)
      report.records = collector ? collector->collect() : "";
    if (order.readVendorCounters)
      report.vendorStatus = readVendorCounters(program);
    if (std::ifstream file;
        order.end && (file.open(intel_fpga::counterFile, std::ios::binary), file))
      report.vendorFile.emplace(std::istreambuf_iterator<char>(file),
                                std::istreambuf_iterator<char>());
  }
  times.printed = takePrinted();
}

} // namespace clscope
