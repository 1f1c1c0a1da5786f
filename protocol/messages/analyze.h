#pragma once

#include "protocol/messages/analysis.h"
#include "protocol/messages/launch.h"
#include "protocol/messages/result.h"

namespace clscope {

struct AnalyzeResult : CommandResult {
  std::vector<std::string> files;
  std::vector<KernelAnalysis> kernels;
  std::vector<FpgaChannel> channels;
  DeviceProfile profile;
};
CLSCOPE_FIELDS_WITH_BASE(AnalyzeResult, CommandResult, files, kernels, channels, profile)

struct AnalyzeRequest : Launch {
  static constexpr auto method = "opencl/analyze";
  using Result = AnalyzeResult;
  std::vector<std::string> sources;
  std::optional<std::string> profile;
  std::optional<bool> assembly;
  std::optional<bool> ir;
  std::optional<std::string> sarif;
  std::optional<std::string> saveProfile;

  static constexpr FieldHelp help[] = {
      {"sources", "More source files, run files, or folders to search for sources."},
      {"profile", "A device profile: a built-in name or a file. AMD and NVIDIA generate code."},
      {"assembly", "Put each kernel's assembly in the result. With no profile, it is AMD's."},
      {"ir", "Put each kernel's LLVM IR in the result."},
      {"sarif", "Write the findings to this file as SARIF 2.1.0."},
      {"saveProfile", "Write the profile, such as one captured from `device`, to this file."}};
};
CLSCOPE_FIELDS_WITH_BASE(AnalyzeRequest, Launch, sources, profile, assembly, ir, sarif, saveProfile)

} // namespace clscope
