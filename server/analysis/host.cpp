#include "server/analysis/host.h"

#include "protocol/messages/host.h"
#include "server/process/workers.h"
#include "server/workspace/files.h"
#include "server/workspace/project.h"
#include "server/workspace/stamp.h"
#include "server/workspace/survey.h"

#include <filesystem>

namespace clscope {
namespace {

namespace fs = std::filesystem;

/// More files than this, in one folder, are unlikely to be all for one host.
constexpr size_t maxNearbySources = 8;

/// A program runs from a folder that is not known, and often builds its paths in pieces.
std::optional<std::string> findSource(const fs::path& written, fs::path folder) {
  std::error_code absent;
  for (int level = 0; level < 3; ++level, folder = folder.parent_path()) {
    if (fs::path path = (folder / written).lexically_normal(); fs::is_regular_file(path, absent))
      return path;
    for (const char* below : {"", "device", "kernels", "kernel", "cl", "opencl", "src"})
      if (fs::path path = folder / below / written.filename(); fs::is_regular_file(path, absent))
        return path;
  }
  return std::nullopt;
}

/// Those beside the host, or where Intel's examples keep them.
std::set<std::string> sourcesNear(const fs::path& folder) {
  std::set<std::string> found;
  std::error_code absent;
  for (const char* place : {".", "kernels", "device", "../device", "../../device"})
    for (const auto& entry : fs::directory_iterator((folder / place).lexically_normal(), absent))
      if (isKernelSource(entry.path().native()) && entry.is_regular_file(absent))
        found.insert(entry.path());
  return found.size() > maxNearbySources ? std::set<std::string>() : found;
}

} // namespace

bool isHostFile(std::string_view path) {
  return std::ranges::any_of(std::array{".c", ".cc", ".cpp", ".cxx", ".c++", ".C"},
                             [&](const char* ending) { return path.ends_with(ending); });
}

bool mentionsOpenCl(std::string_view text) {
  for (size_t at = 0; (at = text.find("cl", at)) != text.npos && at + 2 < text.size(); ++at)
    if ((at == 0 || (!std::isalnum(uint8_t(text[at - 1])) && text[at - 1] != '_')) &&
        (std::isupper(uint8_t(text[at + 2])) || text.substr(at + 2, 2) == "::"))
      return true;
  return text.contains("CL/");
}

HostAnalysis analyzeHost(const Context& context, SourceInput input,
                         const std::vector<std::string>& named, const Call& call) {
  if (!input.unsaved.contains(input.path))
    input.unsaved[input.path] = readText(input.path);
  if (!mentionsOpenCl(input.unsaved[input.path]))
    return {};
  auto& workers = context.get<Workers>();
  CheckHostKernelsRequest request{workers.call(ReadHostRequest{input}, call)};
  HostAnalysis analysis{std::move(request.code.findings)};
  if (request.code.kernels.empty())
    return analysis;

  fs::path folder = fs::path(input.path).parent_path();
  std::set<std::string> sources;
  bool isAnyMissing = false;
  for (const std::string& text : request.code.strings) {
    fs::path file = text;
    if (file.extension() == ".aocx")
      file.replace_extension(".cl");
    if (!isKernelSource(file.native()) || text.contains('\n'))
      continue;
    auto given = std::ranges::find(named, file.filename().string(), nameOfFile);
    auto found = given != named.end() ? *given : findSource(file, folder);
    isAnyMissing |= !found && !text.contains(' ');
    if (found)
      sources.insert(*found);
  }
  request.areItsOwn = !sources.empty() && !isAnyMissing;
  auto holdsKernel = [](const std::string& text) { return text.contains("kernel void"); };
  if (sources.empty() && std::ranges::none_of(request.code.strings, holdsKernel))
    sources = named.empty() || named.size() > maxNearbySources
                  ? sourcesNear(folder)
                  : std::set(named.begin(), named.end());

  for (const std::string& source : sources) {
    analysis.sources[source] = stampOf(source);
    request.sources.push_back(resolveSource(context, source, {}));
  }
  std::ranges::move(workers.call(request, call), std::back_inserter(analysis.findings));
  return analysis;
}

} // namespace clscope
