#include "protocol/messages/doctor.h"
#include "server/commands/registry.h"
#include "server/process/workers.h"
#include "server/targets/programs.h"

#include <fmt/format.h>

namespace clscope {
namespace {

constexpr uint32_t items = 1024;
constexpr auto source = "__kernel void squares(__global uint* out) {\n"
                        "  out[get_global_id(0)] = get_global_id(0) * get_global_id(0);\n}\n";

/// Leaves a warm agent that has a device.
void examineTarget(const Context& context, const DoctorRequest& request,
                   std::vector<DoctorStep>& steps) {
  auto agent = context.get<Agents>().connect(context, request.target, &steps, request.timeout);
  auto addWhatItHas = [&] {
    std::vector<std::string> names;
    for (const Platform& platform : agent->inventory.platforms)
      names.push_back(platform.name);
    if (!agent->inventory.library.empty())
      steps.push_back({"library", agent->inventory.library});
    if (!names.empty())
      steps.push_back({"platform", fmt::to_string(fmt::join(names, ", "))});
  };
  try {
    takeInventory(context, *agent);
  } catch (const Error&) {
    addWhatItHas();
    throw;
  }
  addWhatItHas();
}

/// With what kernels written for desktops take for granted, and it lacks.
std::string describe(const Device& device) {
  auto has = [&](const char* extension) {
    return std::ranges::contains(device.extensions, extension);
  };
  std::string text =
      fmt::format("{}, {:.10}, driver {}", device.name, device.version, device.driverVersion);
  if (device.profile == "EMBEDDED_PROFILE")
    text += has("cles_khr_int64") || has("__opencl_c_int64") ? ", embedded profile"
                                                             : ", embedded profile, no long";
  if (!has("cl_khr_fp64"))
    text += ", no double";
  if (device.addressBits != 64)
    text += fmt::format(", {}-bit pointers", device.addressBits);
  return text;
}

void examine(const Context& context, const DoctorRequest& request, DoctorResult& result) {
  auto saw = [&](const char* step, std::string what) {
    result.steps.push_back({step, std::move(what)});
  };
  const std::string path = "/clscope-doctor.cl";
  auto prepared = context.get<Workers>().call(
      PrepareRequest{{.path = path, .unsaved = {{path, source}}}}, {"start Clang", context.stop});
  if (hasErrors(prepared.findings))
    fail(Blame::environment, "start Clang", prepared.findings.front().message,
         "Clang's own headers are missing. Reinstall clscope, or for a build from source, "
         "libclang-common-19-dev.");
  saw("clang", "parsed a kernel");

  examineTarget(context, request, result.steps);
  Session session(context, request);
  const Device& device = session.device();
  result.problems = session.inventory().problems;
  saw("device", describe(device));

  auto program = std::make_shared<ProgramText>(source, CompileOptions());
  BuiltProgram built = session.build(*program, request.timeout);
  if (!built.succeeded)
    throw Error({Blame::environment, "build the program",
                 "the driver cannot build a trivial kernel",
                 "Its compiler is broken or incomplete: reinstall the driver.", built.log});
  saw("build", fmt::format("a test kernel, in {} ms", built.buildNs / 1'000'000));

  BoundArgument out{{"out", ParameterKind::global, items * sizeof(uint32_t), std::string(1, '\0')}};
  out.readBack = out.size;
  Launched launched = session.launch({{{items}}, program, "squares", {out}, {.warmUp = true}});
  for (uint32_t i = 0; i < items; ++i)
    if (launched.outputs[0].as<uint32_t>()[i] != i * i)
      fail(Blame::environment, "run a test kernel", "the device computed a wrong result",
           "Update or reinstall the driver.");
  saw("run", fmt::format("{} work-items, all right", items));

  if (launched.executedNs[0] == 0)
    fail(Blame::environment, "read the timer", "the driver says that the kernel took no time",
         "Look for a profiling switch in the vendor's documentation, or update the driver.");
  saw("timer", fmt::format("{} ns, at a resolution of {} ns", launched.executedNs[0],
                           device.timerResolutionNs));
}

DoctorResult doctor(const Context& context, const DoctorRequest& request) {
  DoctorResult result;
  try {
    examine(context, request, result);
  } catch (const Error& error) {
    result.error = error.failure;
    // The test kernel is not the user's.
    if (error.failure.blame == Blame::code)
      result.error = {Blame::environment, error.failure.step, error.failure.cause,
                      "The driver fails on a trivial kernel: update or reinstall it.",
                      error.failure.log};
  }
  return result;
}

const Command<DoctorRequest> doctorCommand(doctor);

} // namespace
} // namespace clscope
