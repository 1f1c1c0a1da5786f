#include "server/trace/describe.h"

#include <fmt/format.h>

namespace clscope::trace {

using namespace tracer;

std::string_view nameOfCommand(const Log& log, const CommandRecord& command) {
  if (command.kind == Kind::launch)
    return log.kernelName(command.bytesOrKernel);
  std::string_view name = functionName(command.function);
  return name.substr(name.starts_with("clEnqueue") ? std::size("clEnqueue") - 1 : 0);
}

Activity activityOf(const Entry& call) {
  if (call.record.error != 0)
    return Activity::failed;
  if (isOneOf(call.record.function, Function::clFinish, Function::clWaitForEvents) ||
      (call.command && call.command->record.blocking))
    return Activity::wait;
  return buildsProgram(call.record.function) ? Activity::build : Activity::call;
}

Activity activityOf(const Execution& command) {
  if (command.record.progress == Progress::failed)
    return Activity::failed;
  if (command.launch())
    return Activity::kernel;
  return command.record.bytesOrKernel != 0 ? Activity::transfer : Activity::other;
}

std::optional<std::string> detailOf(const CommandRecord& command) {
  if (command.kind != Kind::launch)
    return command.bytesOrKernel ? std::optional(fmt::format("{} bytes", command.bytesOrKernel))
                                 : std::nullopt;
  const auto& launch = static_cast<const LaunchRecord&>(command);
  std::string global = "global", local = ", local";
  for (size_t i = 0; i < launch.dimensions; ++i) {
    global += fmt::format("{}{}", i ? ',' : ' ', launch.extents[i].global);
    local += fmt::format("{}{}", i ? ',' : ' ', launch.extents[i].local);
  }
  return launch.dimensions > 0 && launch.extents[0].local != 0 ? global + local : global;
}

} // namespace clscope::trace
