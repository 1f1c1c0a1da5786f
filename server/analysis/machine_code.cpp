#include "server/analysis/machine_code.h"

#include "server/process/workers.h"
#include "server/workspace/files.h"

#include <poll.h>
#include <sstream>
#include <sys/mman.h>
#include <unistd.h>

namespace clscope {
namespace {

/// What `ptxas -v` prints: nothing if it is not installed.
std::string runPtxas(const GeneratedCode& code, const std::string& processor, const Call& call) {
  Descriptor ptx(::memfd_create("ptx", MFD_CLOEXEC));
  if (::write(ptx.get(), code.ptx.data(), code.ptx.size()) != ssize_t(code.ptx.size()))
    return "the PTX could not be stored";
  std::vector<std::string> command{"sh",
                                   "-c",
                                   R"(command -v ptxas >/dev/null && exec ptxas "$@" 2>&1)",
                                   "sh",
                                   "-v",
                                   "-o",
                                   "/dev/null",
                                   "-arch",
                                   processor,
                                   fmt::format("/proc/{}/fd/{}", ::getpid(), ptx.get())};
  if (!code.undefined.empty())
    command.emplace_back("--compile-only");
  Child ptxas(command);
  std::stop_callback onStop(call.stop, [&] { ptxas.kill(); });
  std::string printed;
  std::array<char, 4096> chunk{};
  for (pollfd output{ptxas.stdoutPipe(), POLLIN, 0};
       ::poll(&output, 1, int(std::min(call.timeoutSeconds, 1e6) * 1000)) > 0;) {
    ssize_t count = ::read(output.fd, chunk.data(), chunk.size());
    if (count <= 0)
      return printed;
    printed.append(chunk.data(), count);
  }
  return "it ran out of time";
}

void readPtxasFigures(const std::string& printed, const std::string& processor,
                      GeneratedCode& code) {
  RegisterUse* registers = nullptr;
  std::istringstream lines(printed);
  for (std::string line; std::getline(lines, line);) {
    constexpr std::string_view heading = "Function properties for ";
    unsigned first = 0, second = 0;
    if (size_t at = line.find(heading); at != line.npos) {
      registers = &code.kernels[line.substr(at + heading.size())].registers.emplace(
          RegisterUse{Origin::counted, fmt::format("ptxas for {}, on LLVM 19's PTX", processor)});
    } else if (registers &&
               std::sscanf(line.c_str(), " %u bytes stack frame, %u bytes spill stores", &first,
                           &second) == 2) {
      registers->scratchBytes = first;
      registers->spills = second / 4;
    } else if (registers &&
               std::sscanf(line.c_str(), "ptxas info : Used %u registers", &first) == 1) {
      registers->vector = first;
    }
  }
}

Occupancy occupancyOf(const KernelAnalysis& kernel, const DeviceProfile& profile) {
  const UnitCapacity& unit = *profile.unit;
  auto roundedUp = [](uint64_t count, uint64_t step) {
    return (std::max<uint64_t>(count, 1) + step - 1) / step;
  };
  uint64_t groupSize = kernel.groupSize.value_or(256),
           wavesPerGroup = roundedUp(groupSize, profile.waveSize);
  uint64_t registers = roundedUp(kernel.registers.vector, unit.registerStep) * unit.registerStep;
  std::pair<uint64_t, const char*> groups[] = {
      {std::min<uint64_t>(unit.waves / wavesPerGroup, unit.groups), "work-group size"},
      {unit.registers / registers * unit.schedulers / wavesPerGroup, "registers"},
      {kernel.localMemoryBytes ? unit.localMemoryBytes / kernel.localMemoryBytes : UINT32_MAX,
       "local memory"}};
  auto [count, limiter] =
      *std::ranges::min_element(groups, {}, [](auto limit) { return limit.first; });
  auto waves = uint32_t(count * wavesPerGroup);
  return {Origin::modelled, waves, unit.waves, groupSize,
          waves == unit.waves ? "nothing" : limiter};
}

/// What went wrong, if anything.
std::vector<std::string> generate(const Context& context, const GenerateCodeRequest& request,
                                  const Call& call, GeneratedCode& code) {
  try {
    code = context.get<Workers>().call(request, call);
  } catch (const Error& error) {
    return {fmt::format("No code was generated: {}.", error.failure.cause)};
  }
  std::vector<std::string> missing;
  if (!code.undefined.empty())
    missing.push_back(
        fmt::format("libclc lacks {}, so kernels that use them are compiled with calls, which "
                    "changes their registers.",
                    fmt::join(std::set(code.undefined.begin(), code.undefined.end()), ", ")));
  if (request.profile.backend != Backend::nvptx)
    return missing;
  std::string printed = runPtxas(code, *request.profile.processor, call);
  readPtxasFigures(printed, *request.profile.processor, code);
  if (printed.empty())
    missing.emplace_back("Registers are modelled: put ptxas, from NVIDIA's CUDA toolkit, on the "
                         "PATH to count them.");
  else if (!printed.contains("Used "))
    missing.push_back(fmt::format("Registers are modelled, as ptxas failed: {:.300}", printed));
  return missing;
}

} // namespace

void addMachineCode(const Context& context, const GenerateCodeRequest& request, const Call& call,
                    bool wantsAssembly, SourceAnalysis& analysis) {
  const DeviceProfile& profile = request.profile;
  GeneratedCode code;
  std::vector<std::string> missing;
  if (profile.backend && !analysis.channels.empty())
    missing.emplace_back("No code was generated, as a GPU has no channels.");
  else if (profile.backend && !analysis.kernels.empty())
    missing = generate(context, request, call, code);
  else if (wantsAssembly)
    missing.push_back(
        fmt::format("There is no assembly, as LLVM has no back end for {}.", profile.name));

  for (KernelAnalysis& kernel : analysis.kernels) {
    GeneratedKernel& generated = code.kernels[kernel.name];
    kernel.missing.append_range(missing);
    kernel.registers = generated.registers.value_or(kernel.registers);
    if (wantsAssembly)
      kernel.assembly = std::move(generated.assembly);
    if (profile.unit)
      kernel.occupancy = occupancyOf(kernel, profile);
    if (kernel.registers.spills > 0U)
      analysis.findings.push_back({kernel, "register-spill", Severity::hint,
                                   fmt::format("`{}` spills {} registers on {}", kernel.name,
                                               *kernel.registers.spills, profile.name)});
  }
}

} // namespace clscope
