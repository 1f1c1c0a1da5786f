#pragma once

#include "protocol/messages/launch.h"
#include "server/commands/context.h"

namespace clscope {

inline bool isRunFile(std::string_view path) { return path.ends_with(".clrun.json"); }

/// If the launch's source is a run file, gives that file's launch with this one laid over it. In
/// the result every path is absolute.
Launch resolveLaunch(const Context& context, Launch launch);

/// The text of a run file at `path` for a resolved launch.
std::string runFileText(Launch launch, const std::string& path);

} // namespace clscope
