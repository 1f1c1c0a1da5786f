#include "server/cli/run.h"

#include "server/cli/subcommand.h"

#include <filesystem>

namespace clscope {
namespace {

using Style = Terminal::Style;

std::string sizesOf(const auto& launch) {
  return fmt::format("global {}, local {}", fmt::join(launch.global, ","),
                     launch.local.empty() ? "chosen by the driver"
                                          : fmt::to_string(fmt::join(launch.local, ",")));
}

void printSteps(const RunResult& result, Terminal& terminal) {
  std::vector<Terminal::Row> rows;
  for (size_t i = 0; i < result.steps.size(); ++i) {
    const LaunchStep& given = result.launch.kernels[i];
    const StepTime& step = result.steps[i];
    rows.push_back({step.name, given.queue.value_or(""), formatDuration(step.startNs),
                    formatDuration(step.medianNs), sizesOf(given)});
  }
  terminal.line();
  terminal.table("llrrl", {"", "queue", "starts at", "takes", ""}, rows);
}

void printTiming(const Timing& time, const std::string& subject, Terminal& terminal) {
  size_t launches = time.samplesNs.size();
  std::string spread = "one launch";
  if (launches > 1)
    spread = fmt::format("median of {}; middle half {} to {}{}", launches,
                         formatDuration(time.lowerQuartileNs), formatDuration(time.upperQuartileNs),
                         time.stable ? "" : "; not settled to 1%");
  terminal.line("\nTime, measured by the device", Style::bold);
  terminal.table("lrl", {},
                 {{subject, formatDuration(time.medianNs), spread},
                  {"queued", formatDuration(time.queuedNs), "until submitted"},
                  {"submitted", formatDuration(time.submittedNs), "until started"},
                  {"upload", formatDuration(time.uploadNs), formatBytes(time.uploadBytes)},
                  {"download", formatDuration(time.downloadNs), formatBytes(time.downloadBytes)}});
}

std::string previewOf(const Output& output) {
  std::string text;
  size_t shown = 0;
  for (; shown < output.preview.size() && text.size() < 44; ++shown)
    text += (shown ? ", " : "") + output.preview[shown];
  return shown < output.count ? text + ", …" : text;
}

void printComparison(const std::string& name, const Comparison& comparison, Terminal& terminal) {
  auto [absolute, relative, ulp] = comparison.tolerance;
  std::string tolerance;
  for (auto [flag, value] : {std::pair{"--atol", absolute}, {"--rtol", relative}, {"--ulp", ulp}})
    if (value)
      tolerance += fmt::format(" {} {:g}", flag, *value);
  terminal.write(
      fmt::format("  {} {}", name, comparison.mismatched ? "is wrong" : "is as expected"),
      comparison.mismatched ? Style::error : Style::good);
  terminal.line(fmt::format(": largest error {:.3g}, checked {}", comparison.maxAbsoluteError,
                            tolerance.empty() ? "exactly" : "with" + tolerance));
  std::vector<Terminal::Row> rows;
  for (const Mismatch& mismatch : comparison.firstMismatches)
    rows.push_back({fmt::format("  {}[{}]{}", name, mismatch.index, mismatch.component),
                    mismatch.actual, mismatch.expected});
  if (!rows.empty())
    terminal.table("lrr", {"", "actual", "expected"}, rows);
}

void printRun(const RunResult& result, Terminal& terminal) {
  printPlan(result, terminal);
  printMeasurements(result, terminal);
}

const AddSubcommand run({"run", "Run a kernel, time it and check its outputs",
                         "clscope run saxpy.cl --global 4096 --arg a=2.5 --arg x=4096:random "
                         "--arg y=@y.npy --save y=out.npy",
                         launchFlags(), typed(printRun)});

} // namespace

void printHeading(const char* title, const std::string& origin, Terminal& terminal) {
  terminal.write(fmt::format("\n{}", title), Style::bold);
  terminal.line(fmt::format(" ({})", origin), Style::dim);
}

std::string placeOf(const std::string& file, uint32_t line) {
  return fmt::format("{}:{}", std::filesystem::path(file).filename().string(), line);
}

std::string shortened(const std::string& text) {
  return fmt::format("{:.52}{}", text, text.size() > 52 ? "…" : "");
}

void printPlan(const PlanResult& result, Terminal& terminal) {
  const Launch& launch = result.launch;
  terminal.write(launch.kernel.value_or(result.definition.name), Style::bold);
  terminal.write(" on " + result.device.name);
  if (launch.binary)
    terminal.write(", from " + formatPath(*launch.binary));
  terminal.line(launch.kernel && !launch.global.empty() ? ": " + sizesOf(launch) : "");
  if (!result.assumed.empty())
    terminal.line(fmt::format("Assumed: {}", fmt::join(result.assumed, " ")), Style::dim);
}

void printOutputs(const std::vector<Output>& outputs, Terminal& terminal) {
  if (outputs.empty())
    return;
  std::vector<Terminal::Row> rows;
  rows.reserve(outputs.size());
  for (const Output& output : outputs)
    rows.push_back({output.name, fmt::format("{} × {}", formatCount(output.count), output.type),
                    previewOf(output)});
  terminal.line("\nOutputs", Style::bold);
  terminal.table("lll", {}, rows);
  for (const Output& output : outputs) {
    if (output.savedTo)
      terminal.line(fmt::format("  {} is saved in {}", output.name, formatPath(*output.savedTo)));
    if (output.comparison)
      printComparison(output.name, *output.comparison, terminal);
  }
}

void printMeasurements(const RunResult& result, Terminal& terminal) {
  if (!result.printed.empty())
    terminal.line("\n" + result.printed);
  if (!result.time.samplesNs.empty())
    printTiming(result.time,
                result.steps.empty() ? "kernel" : result.launch.kernel.value_or("all kernels"),
                terminal);
  if (!result.steps.empty())
    printSteps(result, terminal);
  else if (result.time.samplesNs.empty())
    terminal.line();
  for (const std::string& caveat : result.caveats)
    terminal.line("  " + caveat, Style::warning);
  printOutputs(result.outputs, terminal);
}

} // namespace clscope
