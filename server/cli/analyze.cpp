#include "protocol/messages/analyze.h"
#include "server/analysis/host.h"
#include "server/cli/subcommand.h"

namespace clscope {
namespace {

using Style = Terminal::Style;

Terminal::Row rowOf(std::string label, const InstructionMix& mix) {
  Terminal::Row row{std::move(label)};
  forEachField<InstructionMix>([&](auto field) {
    row.push_back(mix.*field.pointer ? formatCount(mix.*field.pointer) : ".");
  });
  return row;
}

std::string placeInKernel(const std::string& file, uint32_t line, const KernelAnalysis& kernel) {
  return file == kernel.file
             ? fmt::format("line {}", line)
             : fmt::format("{}:{}", std::filesystem::path(file).filename().string(), line);
}

void printMix(const KernelAnalysis& kernel, bool byLine, Terminal& terminal) {
  std::vector<Terminal::Row> rows{rowOf("as written", kernel.cost.instructions),
                                  rowOf("per work-item", kernel.cost.perWorkItem)};
  if (byLine)
    for (const LineCost& line : kernel.lines)
      rows.push_back(rowOf("  " + placeInKernel(line.file, line.line, kernel), line.perWorkItem));
  Terminal::Row header{"modelled"};
  for (std::string_view name : namesOf<InstructionMix>())
    header.emplace_back(name);
  terminal.table("lrrrrrrrrr", header, rows);
}

void printVerdicts(const KernelAnalysis& kernel, Terminal& terminal) {
  std::vector<std::string> assumptions;
  for (const PropertyVerdict& verdict : kernel.verdicts) {
    static constexpr Style styles[] = {Style::good, Style::error, Style::warning};
    terminal.write(fmt::format("  {:<23}", "no " + verdict.property));
    terminal.write(fmt::format("{:<9}", nameOf(verdict.status)), styles[int(verdict.status)]);
    terminal.line(verdict.reason, Style::dim);
    if (verdict.status != ProofStatus::unknown && !verdict.assumptions.empty() &&
        verdict.assumptions != assumptions) {
      assumptions = verdict.assumptions;
      terminal.line(fmt::format("{:34}assuming that {}", "", fmt::join(assumptions, "; ")),
                    Style::dim);
    }
  }
}

void printResources(const KernelAnalysis& kernel, Terminal& terminal) {
  const StaticCost& cost = kernel.cost;
  const RegisterUse& registers = kernel.registers;
  std::vector<Terminal::Row> rows{
      {"traffic",
       fmt::format("per work-item, global {} read and {} written, local {} read and {} written",
                   formatBytes(cost.globalBytesRead), formatBytes(cost.globalBytesWritten),
                   formatBytes(cost.localBytesRead), formatBytes(cost.localBytesWritten))},
      {"memory", fmt::format("{} local, {} in private arrays", formatBytes(kernel.localMemoryBytes),
                             formatBytes(kernel.privateMemoryBytes))},
      {"registers",
       fmt::format("{}{}{} ({}: {})", registers.vector,
                   registers.scalar ? fmt::format(" vector, {} scalar", *registers.scalar) : "",
                   registers.spills ? fmt::format(", {} spilled", *registers.spills) : "",
                   nameOf(registers.origin), registers.method)}};
  if (const auto& occupancy = kernel.occupancy)
    rows.push_back(
        {"occupancy", fmt::format("{} of {} waves in groups of {}, limited by {} ({})",
                                  occupancy->waves, occupancy->maxWaves, occupancy->groupSize,
                                  occupancy->limiter, nameOf(occupancy->origin))});
  for (const LoopCost& loop : kernel.loops)
    rows.push_back({"loop", fmt::format("{}: {}", placeInKernel(loop.file, loop.line, kernel),
                                        loop.trips == 1U ? "1 trip at most"
                                        : loop.trips ? formatCount(*loop.trips) + " trips at most"
                                                     : "unknown trips, counted once")});
  for (const std::string& missing : kernel.missing)
    rows.push_back({"missing", missing});
  terminal.table("ll", {}, rows);
}

void printAccesses(const KernelAnalysis& kernel, Terminal& terminal) {
  std::vector<Terminal::Row> rows;
  for (const AccessPattern& access : kernel.accesses)
    rows.push_back({placeInKernel(access.file, access.line, kernel),
                    fmt::format("{} {}", access.write ? "writes" : "reads", access.array),
                    access.local ? "local" : "global", formatBytes(access.bytes),
                    access.strideBytes ? fmt::format("{} B", *access.strideBytes) : "?",
                    access.transactions ? fmt::format("{} (best {})", *access.transactions,
                                                      *access.idealTransactions)
                                        : "?"});
  if (!rows.empty())
    terminal.table("lllrrr", {"access", "", "memory", "size", "stride", "transactions per wave"},
                   rows);
}

void printListings(const KernelAnalysis& kernel, Terminal& terminal) {
  std::string last;
  for (const AssemblyLine& line : kernel.assembly) {
    if (std::string place = line.line ? placeInKernel(*line.file, *line.line, kernel) : last;
        place != last)
      terminal.line("  ; " + (last = place), Style::dim);
    terminal.line("  " + line.text);
  }
  if (kernel.ir)
    terminal.line(*kernel.ir);
}

void printChannels(const std::vector<FpgaChannel>& channels, Terminal& terminal) {
  std::vector<Terminal::Row> rows;
  for (const FpgaChannel& channel : channels) {
    auto kernelsThat = [&](bool write) {
      std::set<std::string> names;
      for (const ChannelEnd& end : channel.ends)
        if (end.write == write)
          names.insert(end.kernel);
      return names.empty() ? channel.io.value_or("none") : fmt::to_string(fmt::join(names, ", "));
    };
    rows.push_back({channel.shape.empty()
                        ? channel.name
                        : fmt::format("{}[{}]", channel.name, fmt::join(channel.shape, "][")),
                    channel.type, channel.depth ? formatCount(*channel.depth) : ".",
                    kernelsThat(true), kernelsThat(false)});
  }
  if (!rows.empty())
    terminal.table("llrll", {"channel", "item", "depth", "written by", "read by"}, rows);
}

void printSummary(const AnalyzeResult& result, Terminal& terminal) {
  std::map<std::string, std::array<size_t, 3>> counts;
  for (const KernelAnalysis& kernel : result.kernels)
    for (const PropertyVerdict& verdict : kernel.verdicts)
      ++counts[verdict.property][int(verdict.status)];
  std::vector<Terminal::Row> rows;
  rows.reserve(counts.size());
  for (const auto& [property, count] : counts)
    rows.push_back(
        {"no " + property, formatCount(count[0]), formatCount(count[1]), formatCount(count[2])});
  terminal.line(fmt::format("{} kernels in {} files; name one file to see its cost",
                            result.kernels.size(), result.files.size()),
                Style::bold);
  terminal.table("lrrr", {"property", "proved", "refuted", "unknown"}, rows);
}

void printAnalysis(const AnalyzeResult& result, Terminal& terminal) {
  bool hasListings = std::ranges::any_of(result.kernels, [](const KernelAnalysis& kernel) {
    return kernel.ir || !kernel.assembly.empty();
  });
  if (result.files.size() > 1 && result.kernels.size() > 8 && !hasListings)
    return printSummary(result, terminal);
  if (result.kernels.empty() && std::ranges::all_of(result.files, isHostFile)) {
    if (result.findings.empty())
      terminal.line("No faulty call of OpenCL was found in the host code.");
  } else if (result.kernels.empty() && !hasErrors(result.findings)) {
    terminal.line("No kernel is defined here.");
  }
  for (const KernelAnalysis& kernel : result.kernels) {
    std::vector<std::string> parameters;
    std::ranges::transform(kernel.parameters, std::back_inserter(parameters),
                           &Parameter::declaration);
    terminal.write(kernel.name, Style::bold);
    terminal.write(fmt::format("({})", fmt::join(parameters, ", ")));
    terminal.line(fmt::format("  {}:{}", formatPath(kernel.file), kernel.line), Style::dim);
    printVerdicts(kernel, terminal);
    terminal.line();
    printMix(kernel, result.kernels.size() == 1, terminal);
    terminal.line();
    printResources(kernel, terminal);
    if (result.kernels.size() == 1)
      printAccesses(kernel, terminal);
    printListings(kernel, terminal);
    terminal.line();
  }
  printChannels(result.channels, terminal);
  if (result.profile.name == "generic" && !result.kernels.empty() && result.channels.empty())
    terminal.line("For a device's limits, registers and occupancy, add --profile amd, nvidia, "
                  "intel, adreno, mali or vivante.",
                  Style::dim);
}

const AddSubcommand
    analyze({"analyze", "Find bugs and estimate cost, with no device",
             "clscope analyze --profile amd --local 16,16 matmul.cl",
             Flags{{"PATH", "/sources", Flag::list, "",
                    "Kernel sources, folders of them, run files, or C or C++ host files"},
                   {"--profile", "/profile", Flag::text, "PROFILE",
                    "amd, nvidia, intel, adreno, mali, vivante, fpga, or a .json file"},
                   {"--assembly", "/assembly", Flag::toggle, "",
                    "Show AMD assembly or PTX beside source lines"},
                   {"--ir", "/ir", Flag::toggle, "", "Show the LLVM IR that is analysed"},
                   {"--sarif", "/sarif", Flag::text, "FILE", "Write the findings as SARIF"},
                   {"--save-profile", "/saveProfile", Flag::text, "FILE",
                    "Write the profile, as captured with --device"}} +
                 launchFactFlags() + compileFlags() + placementFlags(),
             typed(printAnalysis)});

} // namespace
} // namespace clscope
