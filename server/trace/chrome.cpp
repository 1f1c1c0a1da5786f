#include "server/trace/chrome.h"

#include "protocol/codec.h"
#include "protocol/opencl_errors.h"
#include "server/trace/describe.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <unistd.h>

namespace clscope::trace {
namespace {

namespace fs = std::filesystem;
using namespace tracer;

class Exporter {
public:
  Exporter(const Log& log, const std::string& path)
      : log_(log), file_(path, std::ios::binary), rowEnds_(log.lanes.size()) {
    file_.exceptions(std::ios::failbit | std::ios::badbit);
    print(R"({{"displayTimeUnit":"ns","traceEvents":[)");
  }

  void add(const Entry& entry) {
    if (entry.record.kind == Kind::note)
      return;
    std::string args;
    if (entry.record.error != 0)
      args = fmt::format(R"("error":"{}")", openClErrorName(entry.record.error));
    else if (!entry.record.returned())
      args = R"("running":true)";
    slice(entry.lane, functionName(entry.record.function), activityOf(entry), entry.startNs,
          entry.endNs, args);
    if (!entry.command || !entry.command->lane)
      return;

    const Execution& command = *entry.command;
    args = fmt::format(R"("running":{},"detail":"{}")", command.unfinished(),
                       detailOf(command.record).value_or(""));
    if (command.launch())
      args += fmt::format(R"(,"index":{})", command.launch()->index);
    slice(*command.lane, nameOfCommand(log_, command.record), activityOf(command), command.startNs,
          command.timed() || command.unfinished() ? command.endNs : command.startNs, args);
  }

  void finish() {
    print("\n]}}\n");
    file_.close();
  }

private:
  static constexpr size_t mostRows = 64;

  template <class... Args> void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::memory_buffer text;
    fmt::format_to(fmt::appender(text), format, std::forward<Args>(args)...);
    file_.write(text.data(), text.size());
  }

  /// Viewers drop a slice that partly overlaps another on its track, so a lane may need several.
  void slice(uint32_t lane, std::string_view name, Activity activity, uint64_t startNs,
             uint64_t endNs, std::string_view args) {
    auto& ends = rowEnds_[lane];
    size_t row =
        std::ranges::find_if(ends, [&](uint64_t end) { return end <= startNs; }) - ends.begin();
    uint32_t process = log_.lanes[lane].process, track = firstTrack + lane * (mostRows + 1) + row;
    // The last row takes whatever is left, as instants.
    if (row >= mostRows)
      endNs = startNs;
    if (named_.insert(track).second)
      print(R"({}{{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":{}}}}})",
            std::exchange(separator_, ",\n"), process, track, dumpJson(log_.lanes[lane].name));
    if (row < mostRows) {
      ends.resize(std::max(ends.size(), row + 1));
      ends[row] = endNs;
    }
    auto [quoted, isNew] = quoted_.try_emplace(name);
    if (isNew)
      quoted->second = dumpJson(name);
    uint64_t ns = endNs - startNs;
    print(
        ",\n"
        R"({{"ph":"X","name":{},"cat":"{}","pid":{},"tid":{},"ts":{}.{:03},"dur":{}.{:03},"args":{{{}}}}})",
        quoted->second, nameOf(activity), process, track, startNs / 1000, startNs % 1000, ns / 1000,
        ns % 1000, args);
  }

  /// Above every process ID, since a track that has its process's ID is taken for the main thread.
  static constexpr uint32_t firstTrack = 1 << 23;
  const Log& log_;
  std::ofstream file_;
  const char* separator_ = "\n";
  std::vector<std::vector<uint64_t>> rowEnds_;
  std::set<uint32_t> named_;
  std::map<std::string_view, std::string> quoted_;
};

} // namespace

void exportChromeTrace(const Log& log, const std::string& path, const std::stop_token& stop) {
  std::string scratch = fmt::format("{}.{}.tmp", fs::weakly_canonical(path).string(), ::gettid());
  bool isDevice = fs::exists(path) && !fs::is_regular_file(path);
  try {
    Exporter exporter(log, isDevice ? path : scratch);
    log.forEach(stop, std::bind_front(&Exporter::add, &exporter));
    exporter.finish();
    if (!isDevice)
      fs::rename(scratch, fs::weakly_canonical(path));
  } catch (const std::system_error&) {
    std::string reason = std::strerror(errno);
    ::unlink(scratch.c_str());
    fail(Blame::environment, "write " + path, fmt::format("cannot write {}: {}", path, reason),
         "Check the path and its free space.");
  } catch (...) {
    ::unlink(scratch.c_str());
    throw;
  }
}

} // namespace clscope::trace
