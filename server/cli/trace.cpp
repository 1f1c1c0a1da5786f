#include "protocol/messages/trace.h"

#include "server/cli/design.h"
#include "server/cli/subcommand.h"

namespace clscope {
namespace {

using Style = Terminal::Style;
using Row = Terminal::Row;

/// Shows the first few of a list, which has the costliest first.
template <class T>
void section(Terminal& terminal, const char* title, std::string_view alignment, const Row& header,
             const std::vector<T>& list, size_t most, auto addRows) {
  if (list.empty())
    return;
  std::vector<Row> rows;
  for (const T& item : std::span(list).first(std::min(most, list.size())))
    addRows(item, rows);
  terminal.line(fmt::format("\n{}", title), Style::bold);
  terminal.table(alignment, header, rows);
  if (list.size() > most)
    terminal.line(fmt::format("  and {} more; see --json or --html", list.size() - most),
                  Style::dim);
}

Row launchRow(std::string name, const Launches& launches) {
  if (launches.timed == 0)
    return {std::move(name), formatCount(launches.launches), "not timed"};
  return {std::move(name),
          formatCount(launches.launches),
          formatDuration(launches.totalNs),
          formatDuration(double(launches.totalNs) / launches.timed),
          formatDuration(launches.maxNs),
          std::to_string(launches.slowestIndex)};
}

void printTables(const TraceResult& result, Terminal& terminal) {
  section(terminal, "Kernels, measured by the device", "lrrrrr",
          {"", "launches", "total", "mean", "slowest", "its index"}, result.kernels, 15,
          [](const KernelSummary& kernel, auto& rows) {
            rows.push_back(launchRow(kernel.name, kernel));
            for (const LaunchShape& shape :
                 std::span(kernel.shapes).first(std::min<size_t>(3, kernel.shapes.size())))
              rows.push_back(launchRow(fmt::format("  global {}{}{}", fmt::join(shape.global, ","),
                                                   shape.local.empty() ? "" : ", local ",
                                                   fmt::join(shape.local, ",")),
                                       shape));
          });
  section(terminal, "Transfers, measured by the device", "lrrrr",
          {"", "count", "size", "total", "rate"}, result.transfers, SIZE_MAX,
          [](const TransferSummary& transfer, auto& rows) {
            rows.push_back(
                {transfer.name, formatCount(transfer.count), formatBytes(transfer.bytes),
                 formatDuration(transfer.totalNs),
                 transfer.bytesPerSecond ? formatBytes(*transfer.bytesPerSecond) + "/s" : ""});
          });
  // However quick a function was, its failures are shown.
  std::vector<CallSummary> calls;
  std::ranges::copy_if(result.calls, std::back_inserter(calls), [&](const CallSummary& call) {
    return &call - result.calls.data() < 12 || !call.failures.empty();
  });
  section(terminal, "Costliest calls, measured by the host", "lrrrl",
          {"", "count", "total", "mean", "failures"}, calls, SIZE_MAX,
          [](const CallSummary& call, auto& rows) {
            std::string failures;
            for (const auto& [error, count] : call.failures)
              failures += fmt::format("{} {}  ", formatCount(count), error);
            rows.push_back({call.name, formatCount(call.count), formatDuration(call.totalNs),
                            formatDuration(double(call.totalNs) / call.count), failures});
          });
  section(terminal, "Builds", "lrrll", {"from", "count", "total", "kernels", "options"},
          result.builds, 8, [](const BuildSummary& build, auto& rows) {
            rows.push_back(
                {build.from, formatCount(build.count), formatDuration(build.totalNs),
                 build.succeeded
                     ? fmt::format("{:.30}", fmt::to_string(fmt::join(build.kernels, " ")))
                     : "failed",
                 fmt::format("{:.50}", build.options)});
          });
  for (const BuildSummary& build : result.builds)
    if (!build.succeeded)
      terminal.line(fmt::format("{:.2000}", build.log), Style::dim);
  section(terminal, "Never released", "rllr", {}, result.leaks, SIZE_MAX,
          [](const Leak& leak, auto& rows) {
            rows.push_back({formatCount(leak.count), leak.type, "from " + leak.createdBy,
                            leak.bytes ? formatBytes(leak.bytes) : ""});
          });
  section(terminal, "Advice, with the time at stake", "rl", {}, result.advice, SIZE_MAX,
          [](const Advice& advice, auto& rows) {
            rows.push_back({formatDuration(advice.costNs), advice.message});
            rows.push_back({"", advice.fix});
          });
}

void printTrace(const TraceResult& result, Terminal& terminal) {
  terminal.write(fmt::format("\n{}", fmt::join(result.command, " ")), Style::bold);
  terminal.line(": " +
                result.ended.value_or(result.live ? "still running" : "its end was not recorded"));
  if (!result.calls.empty())
    terminal.line(fmt::format(
        "{} traced; device busy for {}; peak device memory {}{}", formatDuration(result.durationNs),
        formatDuration(result.deviceBusyNs), formatBytes(result.peakMemoryBytes),
        result.live ? fmt::format("; {} commands running or waiting", result.unfinished) : ""));
  printTables(result, terminal);
  if (result.vendor)
    printVendorCounters(*result.vendor, terminal);
  terminal.line();
  for (const Capture& capture : result.captures)
    terminal.line(fmt::format("{}:{} {}", capture.kernel, capture.index,
                              capture.runFile ? "is in " + formatPath(*capture.runFile)
                                              : "was not captured: " + *capture.refused),
                  capture.runFile ? Style::good : Style::error);
  for (const std::string& caveat : result.caveats)
    terminal.line(caveat, Style::warning);
  terminal.line("Log: " + formatPath(result.log), Style::dim);
  if (result.profile) {
    terminal.line();
    subcommands().at("profile").print(encode(*result.profile), terminal);
  }
}

const AddSubcommand
    trace({"trace",
           "Profile an unmodified application, or read a log again",
           "clscope trace --html trace.html --profile -- ./app input.png",
           {{"COMMAND", "/command", Flag::list, "",
             "The application and its arguments, after --; or a log's folder"},
            {"--log", "/log", Flag::text, "FOLDER",
             "Record here; clscope trace FOLDER reads it at any time"},
            {"--capture", "/capture", Flag::list, "KERNEL[:INDEX]", "Save a launch as a run file"},
            {"--slowest", "/slowest", Flag::number, "COUNT",
             "Run again, and capture the slowest launch of the hottest kernels"},
            {"--profile", "/profile", Flag::toggle, "",
             "Profile the first capture, or the hottest kernel, by line"},
            {"--capture-folder", "/captureFolder", Flag::text, "FOLDER",
             "The default is clscope-captures"},
            {"--save-options", "/saveOptions", Flag::text, "FILE",
             "Add the build options to a clscope.json"},
            {"--chrome", "/chrome", Flag::text, "FILE", "Export Chrome trace JSON, for Perfetto"},
            {"--hook", "/hook", Flag::text, "HOOK", "Use only layer, preload or stand-in"},
            {"--target", "/target", Flag::text, "TARGET", "The machine that runs the application"},
            {"--timeout", "/timeout", Flag::number, "SECONDS", "End the application, and report"}},
           typed(printTrace),
           [](const Json& result) { return result.value("exitStatus", 0); }});

} // namespace
} // namespace clscope
