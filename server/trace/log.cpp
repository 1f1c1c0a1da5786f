#include "server/trace/log.h"

#include "server/process/peer.h"
#include "server/trace/folder.h"

#include <fmt/format.h>

#include <charconv>
#include <cstring>
#include <fcntl.h>
#include <filesystem>

namespace clscope::trace {
namespace {

namespace fs = std::filesystem;
using namespace tracer;

constexpr size_t lanesOfAKind = 200;

[[noreturn]] void damaged(const std::string& file, const std::string& problem) {
  fail(Blame::input, "read the log", fmt::format("{} {}", file, problem),
       "Trace the application again, with this version of clscope.");
}

/// Returns how many bytes there were.
size_t readAt(const std::string& path, uint64_t offset, void* into, size_t size) {
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  ssize_t got = ::pread(file.get(), into, size, offset);
  if (got < 0)
    damaged(path, "cannot be read");
  return got;
}

const CommandRecord* enqueued(const Record& record) {
  bool isCommand = record.kind == Kind::command || record.kind == Kind::launch;
  return isCommand && record.error == 0 ? static_cast<const CommandRecord*>(&record) : nullptr;
}

} // namespace

/// Steps through a private copy of a chunk, which a live application cannot change.
class Log::Cursor {
public:
  Cursor(const std::string& path, const Chunk& chunk, const std::stop_token& stop)
      : chunk(&chunk), path_(&path), bytes_(new char[chunk.used + sizeof(LaunchRecord)]) {
    if (stop.stop_requested())
      throw Cancelled();
    size_ = readAt(path, chunk.offset, bytes_.get(), chunk.used);
    std::memset(&bytes_[size_], 0, sizeof(LaunchRecord));
    next_ = std::min(size_, sizeof(ChunkHeader));
  }

  const Record& record() const { return *reinterpret_cast<const Record*>(&bytes_[at_]); }
  size_t position() const { return at_; }

  /// Moves to the first record, and then to each next one.
  bool advance() {
    at_ = next_;
    const Record& here = record();
    if (here.kind == Kind::end)
      return false;
    size_t dimensions =
        here.kind == Kind::launch ? static_cast<const LaunchRecord&>(here).dimensions : 0;
    const size_t sizes[] = {0,
                            sizeof(Record),
                            sizeof(ObjectRecord),
                            sizeof(CommandRecord),
                            LaunchRecord::sizeFor(dimensions),
                            noteSize(here.packedDuration)};
    if (here.kind > Kind::note || size_t(here.function) >= std::size(functionNames) ||
        dimensions > 3)
      damaged(*path_, "is damaged");
    next_ += sizes[int(here.kind)];
    return next_ <= size_;
  }

  const Chunk* chunk;

private:
  const std::string* path_;
  std::unique_ptr<char[]> bytes_;
  size_t size_, at_ = 0, next_;
};

Fields fieldsOf(const Record& note) {
  Fields fields;
  std::string_view text(reinterpret_cast<const char*>(&note + 1), note.packedDuration);
  for (size_t end = 0; (end = text.find('\0')) != text.npos; text.remove_prefix(end + 1))
    fields.emplace_back(text.substr(0, end));
  // No note has more, so even a damaged one can be indexed.
  fields.resize(16);
  return fields;
}

uint64_t numberIn(std::string_view field, int base) {
  uint64_t number = 0;
  std::from_chars(field.data(), field.data() + field.size(), number, base);
  return number;
}

Log::Log(std::string folder, const std::stop_token& stop)
    : path(std::move(folder)), live(isLive(path)) {
  for (const auto& entry : fs::directory_iterator(path))
    if (entry.path().extension() == ".calls")
      files_.push_back(entry.path());
  std::ranges::sort(files_, {}, [](auto& file) { return std::pair(file.size(), file); });
  for (uint32_t file = 0; file < files_.size(); ++file)
    scanFile(file, stop);
  std::ranges::sort(chunks_, {}, &Chunk::firstNs);

  for (auto& [key, queue] : queues_) {
    if (!queue.lane)
      continue;
    queue.lane = addLane(LaneKind::queue, queue.process,
                         fmt::format("queue {} on {}", key.second, queue.deviceName));
    DeviceClock& clock = clocks_[{key.first, queue.device}];
    clock.add(std::exchange(queue.clock, {}));
    queue.deviceClock = &clock;
  }
  for (auto& [device, clock] : clocks_)
    clock.settle();

  auto state = std::make_unique<Shared>();
  readAt(fs::path(path) / sharedFile, 0, state.get(), offsetof(Shared, kernels));
  dropped = state->dropped;
  uint64_t endNs = live || anyUnfinished_ ? state->heartbeatNs : 0;
  for (const Chunk& chunk : chunks_)
    endNs = std::max(endNs, chunk.lastNs);
  durationNs = endNs - std::min(originNs_, endNs);
}

void Log::scanFile(uint32_t file, const std::stop_token& stop) {
  const std::string& name = files_[file];
  std::map<uint32_t, uint32_t> threads;
  ChunkHeader header{};
  for (uint64_t offset = 0; readAt(name, offset, &header, sizeof header) == sizeof header;) {
    // A thread has taken this space and not yet written to it.
    if (header.magic == 0) {
      offset += chunkUnit;
      continue;
    }
    if (header.magic != chunkMagic || header.size == 0 || header.size % chunkUnit != 0 ||
        header.size > 1 << 30) {
      // A live thread may have filled such a space since its start was read.
      if (live)
        return;
      damaged(name, "is damaged, or of another version");
    }
    auto [thread, isNew] = threads.try_emplace(header.thread);
    if (isNew)
      thread->second = addLane(
          LaneKind::thread, header.process,
          fmt::format("{} {}", std::string(header.threadName, ::strnlen(header.threadName, 16)),
                      header.thread));
    Chunk chunk{file, offset, header.size, thread->second};
    Cursor cursor(name, chunk, stop);
    while (cursor.advance())
      scanRecord(cursor.record(), header.process, chunk);
    chunk.used = cursor.position();
    if (chunk.firstNs <= chunk.lastNs)
      chunks_.push_back(chunk);
    originNs_ = std::min(originNs_, chunk.firstNs);
    offset += header.size;
  }
}

void Log::scanRecord(const Record& record, uint32_t process, Chunk& chunk) {
  chunk.firstNs = std::min(chunk.firstNs, record.startNs);
  if (record.kind == Kind::note) {
    chunk.lastNs = std::max(chunk.lastNs, record.startNs);
    return readNote(record, chunk.file);
  }
  uint64_t endNs = record.startNs + record.durationNs();
  const CommandRecord* command = enqueued(record);
  chunk.unfinished |= !record.returned() || (command && command->progress == Progress::pending);
  if (command && command->queue != 0) {
    Queue& queue = queues_[{chunk.file, command->queue}];
    queue.process = process;
    queue.lane = 0;
    if (command->progress == Progress::timed) {
      queue.clock.observe(*command);
      // It was queued no later than the call returned.
      chunk.slackNs = std::max(chunk.slackNs, record.durationNs());
      endNs = std::max(endNs, record.startNs + command->endedNs - DeviceClock::queuedNs(*command));
    }
  }
  chunk.lastNs = std::max(chunk.lastNs, endNs);
  anyUnfinished_ |= chunk.unfinished;
}

void Log::readNote(const Record& note, uint32_t file) {
  Fields fields = fieldsOf(note);
  auto topic = Topic(note.error);
  if (topic == Topic::queue) {
    Queue& queue = queues_[{file, numberIn(fields[0])}];
    queue.device = fields[1];
    devices.insert(queue.deviceName = fields[2]);
  } else if (topic == Topic::kernel) {
    kernelNames_[numberIn(fields[0])] = fields[1];
    auto& kernels = builds[numberIn(fields[2])].kernels;
    if (!std::ranges::contains(kernels, fields[1]))
      kernels.push_back(fields[1]);
  } else if (topic == Topic::build) {
    Build& build = builds[numberIn(fields[0])];
    build.from = fields[1];
    if (!fields[2].empty())
      build.source = fs::path(path) / fs::path(fields[2]).filename();
    build.options = fields[3];
    build.folder = fields[4];
    build.succeeded = fields[5] == "1";
    ++build.count;
    build.totalNs += numberIn(fields[6]);
    build.longestNs = std::max(build.longestNs, numberIn(fields[6]));
    // A build that a driver's cache served has no log.
    if (!fields[7].empty())
      build.log = fields[7];
  } else if (topic == Topic::extension) {
    extensionFunctions.insert(fields[0]);
  } else if (topic == Topic::vendorCounters) {
    vendorStatuses.push_back(-int32_t(numberIn(fields[0]) % 65536));
    vendorDevice = fields[1];
  } else if (topic >= Topic::captured) {
    CaptureNotes& capture = captures[fields[0] + ":" + fields[1]];
    if (topic == Topic::captured)
      capture.launch = {fields.begin() + 2, fields.end()};
    else if (topic == Topic::argument)
      capture.arguments[numberIn(fields[2])] = {fields.begin() + 3, fields.end()};
    else if (topic == Topic::outputs)
      capture.hasOutputs = true;
    else
      capture.refused = fields[2];
  }
}

uint32_t Log::addLane(LaneKind kind, uint32_t process, std::string name) {
  auto& ofKind = lanesByKind_[kind];
  if (ofKind.size() == lanesOfAKind)
    name = fmt::format("all other {}s", nameOf(kind));
  if (ofKind.size() <= lanesOfAKind) {
    ofKind.push_back(lanes.size());
    lanes.push_back({kind, std::move(name), process});
  }
  return ofKind.back();
}

const std::string& Log::kernelName(uint64_t hash) const {
  static const std::string unknown = "(unknown)";
  auto found = kernelNames_.find(hash);
  return found == kernelNames_.end() ? unknown : found->second;
}

Entry Log::entryOf(const Record& record, const Chunk& chunk) const {
  uint64_t startNs = record.startNs - originNs_, endNs = std::max(startNs, durationNs);
  Entry entry{record, chunk.file, chunk.lane, startNs,
              record.returned() ? startNs + record.durationNs() : endNs};
  if (const CommandRecord* command = enqueued(record)) {
    Execution& execution = entry.command.emplace(*command, std::nullopt, startNs, endNs);
    auto queue = queues_.find({chunk.file, command->queue});
    if (queue != queues_.end())
      execution.lane = queue->second.lane;
    if (execution.timed()) {
      static const DeviceClock unobserved;
      int64_t offset =
          (execution.lane ? queue->second.deviceClock : &unobserved)->offsetFor(*command);
      execution.startNs = command->beganNs + offset - originNs_;
      execution.endNs = command->endedNs + offset - originNs_;
    }
  }
  return entry;
}

void Log::forEach(const std::stop_token& stop, const std::function<void(const Entry&)>& visit,
                  uint64_t fromNs, uint64_t toNs) const {
  auto later = [](const Cursor& a, const Cursor& b) {
    return a.record().startNs > b.record().startNs;
  };
  // A heap, of only the chunks whose time has come.
  std::vector<Cursor> open;
  for (auto next = chunks_.begin(); next != chunks_.end() || !open.empty();) {
    if (next != chunks_.end() && (open.empty() || next->firstNs <= open[0].record().startNs)) {
      const Chunk& chunk = *next++;
      if (chunk.firstNs - originNs_ > toNs ||
          (!chunk.unfinished && chunk.lastNs + chunk.slackNs - originNs_ < fromNs))
        continue;
      if (Cursor cursor(files_[chunk.file], chunk, stop); cursor.advance()) {
        open.push_back(std::move(cursor));
        std::ranges::push_heap(open, later);
      }
      continue;
    }
    std::ranges::pop_heap(open, later);
    visit(entryOf(open.back().record(), *open.back().chunk));
    if (open.back().advance())
      std::ranges::push_heap(open, later);
    else
      open.pop_back();
  }
}

} // namespace clscope::trace
