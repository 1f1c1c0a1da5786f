#pragma once

// Reads a log of any length a chunk at a time, even while it is being written.

#include "protocol/messages/trace.h"
#include "server/trace/clock.h"

#include <functional>
#include <set>
#include <stop_token>

namespace clscope::trace {

using Fields = std::vector<std::string>;

/// A command on its queue. If it was not timed, it lasts from its enqueueing to the log's end.
struct Execution {
  const tracer::CommandRecord& record;
  /// Unset if the call that enqueued it never returned.
  std::optional<uint32_t> lane;
  uint64_t startNs, endNs;

  bool timed() const { return record.progress == tracer::Progress::timed; }
  bool unfinished() const { return record.progress == tracer::Progress::pending; }
  uint64_t durationNs() const { return endNs - startNs; }
  const tracer::LaunchRecord* launch() const {
    return record.kind == tracer::Kind::launch ? static_cast<const tracer::LaunchRecord*>(&record)
                                               : nullptr;
  }
};

/// A call or a note, with times since the log's start.
struct Entry {
  const tracer::Record& record;
  /// Handles mean something only within one file.
  uint32_t file;
  uint32_t lane;
  uint64_t startNs, endNs;
  /// For an enqueue that did not fail.
  std::optional<Execution> command;
};

struct Build : BuildSummary {
  std::string folder;
  uint64_t longestNs = 0;
};

/// All notes on one captured launch, without its kernel and index.
struct CaptureNotes {
  Fields launch;
  std::map<uint32_t, Fields> arguments;
  bool hasOutputs = false;
  std::optional<std::string> refused;
};

Fields fieldsOf(const tracer::Record& note);
/// 0 if it is no number.
uint64_t numberIn(std::string_view field, int base = 10);

class Log {
public:
  /// Reads it once through. What is added later is not seen.
  Log(std::string path, const std::stop_token& stop);

  /// Visits by start, skipping chunks that lie wholly outside the window.
  void forEach(const std::stop_token& stop, const std::function<void(const Entry&)>& visit,
               uint64_t fromNs = 0, uint64_t toNs = UINT64_MAX) const;

  const std::string& kernelName(uint64_t hash) const;

  std::string path;
  bool live;
  bool dropped = false;
  uint64_t durationNs = 0;
  /// Without spans. Past 200 of a kind, the rest share one.
  std::vector<Lane> lanes;
  std::set<std::string> devices, extensionFunctions;
  std::map<uint64_t, Build> builds;
  /// What each call of clGetProfileDataDeviceIntelFPGA returned, and the last one's device.
  std::vector<int32_t> vendorStatuses;
  std::string vendorDevice;
  /// By KERNEL:INDEX.
  std::map<std::string, CaptureNotes> captures;

private:
  struct Chunk {
    uint32_t file;
    uint64_t offset;
    uint32_t used;
    uint32_t lane = 0;
    uint64_t firstNs = UINT64_MAX, lastNs = 0;
    /// How much later than `lastNs` a command may end, once the clocks are aligned.
    uint64_t slackNs = 0;
    bool unfinished = false;
  };
  struct Queue {
    std::string device, deviceName;
    uint32_t process = 0;
    std::optional<uint32_t> lane;
    DeviceClock clock;
    const DeviceClock* deviceClock = nullptr;
  };
  class Cursor;

  void scanFile(uint32_t file, const std::stop_token& stop);
  void scanRecord(const tracer::Record& record, uint32_t process, Chunk& chunk);
  void readNote(const tracer::Record& note, uint32_t file);
  uint32_t addLane(LaneKind kind, uint32_t process, std::string name);
  Entry entryOf(const tracer::Record& record, const Chunk& chunk) const;

  std::vector<std::string> files_;
  std::vector<Chunk> chunks_;
  /// By file, then number.
  std::map<std::pair<uint32_t, uint32_t>, Queue> queues_;
  std::map<std::pair<uint32_t, std::string>, DeviceClock> clocks_;
  std::map<uint64_t, std::string> kernelNames_;
  std::map<LaneKind, std::vector<uint32_t>> lanesByKind_;
  uint64_t originNs_ = UINT64_MAX;
  bool anyUnfinished_ = false;
};

} // namespace clscope::trace
