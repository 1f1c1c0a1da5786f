#include "server/trace/capture.h"

#include "server/launch/arguments.h"
#include "server/targets/programs.h"
#include "server/trace/capture_arguments.h"
#include "server/trace/project_options.h"
#include "server/workspace/config.h"
#include "server/workspace/files.h"
#include "server/workspace/run_file.h"

#include <fmt/format.h>

#include <filesystem>
#include <sstream>

namespace clscope::trace {
namespace {

namespace fs = std::filesystem;

const CaptureNotes& notesOf(const Log& log, const std::vector<KernelSummary>& kernels,
                            const Capture& capture) {
  auto notes = log.captures.find(keyOf(capture));
  if (notes != log.captures.end() && notes->second.refused)
    refuseCapture(*notes->second.refused);
  if (notes != log.captures.end() && !notes->second.launch.empty())
    return notes->second;
  std::vector<std::string> names;
  for (const KernelSummary& kernel : kernels)
    if (names.emplace_back(kernel.name) == capture.kernel)
      refuseCapture(
          capture.index >= kernel.launches
              ? fmt::format("the kernel had {} launches, and they count from 0", kernel.launches)
              : "this run did not save it: give the application's command along with the capture");
  refuseCapture(names.empty() ? "the application launched no kernel"
                              : fmt::format("the application launched no such kernel, only {}",
                                            fmt::join(names, ", ")));
}

std::vector<uint64_t> sizesIn(const std::string& field) {
  std::istringstream words(field);
  return {std::istream_iterator<uint64_t>(words), {}};
}

/// Never an earlier capture's, whose kernel the user may have edited.
fs::path newFolder(const fs::path& parent, const std::string& name) {
  std::error_code error;
  fs::create_directories(parent, error);
  for (int serial = 1; !error; ++serial)
    if (fs::path folder = parent / (serial == 1 ? name : fmt::format("{}.{}", name, serial));
        fs::create_directory(folder, error))
      return folder;
  refuseCapture(fmt::format("cannot make a folder in {}: {}", parent.string(), error.message()));
}

Signature signatureOf(const Context& context, const Launch& launch) {
  Session session(context, launch);
  auto program = prepareProgram(session, {launch.source, launch});
  for (const Signature& kernel : program->source.kernels)
    if (kernel.name == launch.kernel)
      return kernel;
  for (const Finding& finding : program->source.findings)
    if (finding.severity == Severity::error)
      refuseCapture(
          fmt::format("Clang cannot read its source: line {}: {}", finding.line, finding.message));
  refuseCapture("Clang does not find the kernel in its source");
}

std::string writeRunFile(const Context& context, const Log& log, const CaptureNotes& notes,
                         const Build& build, const std::string& kernel, const fs::path& folder) {
  Launch launch;
  static_cast<CompileOptions&>(launch) = optionsOf(build);
  launch.source = folder / (kernel + ".cl");
  launch.kernel = kernel;
  launch.device = notes.launch[1];
  launch.global = sizesIn(notes.launch[2]);
  launch.local = sizesIn(notes.launch[3]);
  launch.offset = sizesIn(notes.launch[4]);
  if (std::ranges::all_of(launch.offset, std::logical_not()))
    launch.offset.clear();
  writeAtomically(launch.source, {mapFile(*build.source).text()});
  // It configures the editor for the source, and keeps an enclosing project's options out.
  writeAtomically(folder / configName, {dumpJson(settingsOf(launch), 2), "\n"});

  Signature signature = signatureOf(context, launch);
  writeArguments(log.path, notes, signature, folder, launch);
  bindArguments(signature, launch);
  std::string path = folder / (kernel + ".clrun.json");
  writeAtomically(
      path, {notes.hasOutputs ? "" : "// The launch never ended, so no outputs are expected.\n",
             runFileText(launch, path)});
  return path;
}

} // namespace

Capture parseCapture(const std::string& text) {
  size_t colon = std::min(text.find(':'), text.size());
  std::string name = text.substr(0, colon),
              index = colon < text.size() ? text.substr(colon + 1) : "0";
  Capture capture{name, numberIn(index)};
  if (name.empty() || name.find_first_of(",/") != name.npos ||
      index != std::to_string(capture.index))
    fail(Blame::input, "read the launches to capture",
         fmt::format("\"{}\" does not name a launch", text),
         "Write KERNEL or KERNEL:INDEX, such as blur:3. Launches count from 0.");
  return capture;
}

std::string keyOf(const Capture& capture) {
  return fmt::format("{}:{}", capture.kernel, capture.index);
}

void writeCapture(const Context& context, const Log& log, const std::vector<KernelSummary>& kernels,
                  const std::string& folder, Capture& capture) {
  fs::path own;
  try {
    const CaptureNotes& notes = notesOf(log, kernels, capture);
    auto build = log.builds.find(numberIn(notes.launch[0]));
    if (build == log.builds.end() || !build->second.source) {
      std::string from = build == log.builds.end() ? "" : build->second.from;
      refuseCapture(from == "binary" ? "its program came from a binary, so there is no source; "
                                       "turn off the application's kernel cache"
                    : from == "link" ? "its program was linked from several sources"
                    : from == "il"   ? "its program came from SPIR-V, so there is no source"
                                     : "its program has no source");
    }
    own = newFolder(folder, fmt::format("{}-{}", capture.kernel, capture.index));
    capture.runFile = writeRunFile(context, log, notes, build->second, capture.kernel, own);
  } catch (const Error& error) {
    capture.refused = error.failure.cause;
    if (!own.empty())
      fs::remove_all(own);
  }
}

} // namespace clscope::trace
