#include "server/commands/registry.h"
#include "server/targets/target.h"

namespace clscope {
namespace {

TargetsResult targets(const Context&, const TargetsRequest&) {
  TargetsResult result{{}, targetsFile(), {{"local", "local"}}};
  for (const auto& [name, settings] : namedTargets())
    result.targets.push_back({name, settings.address});
  return result;
}

const Command<TargetsRequest> targetsCommand(targets);
const PublishedSchema schema("targets-file", [] {
  return fileSchema<std::map<std::string, TargetSettings>>("The user's clscope targets, by name");
});

} // namespace
} // namespace clscope
