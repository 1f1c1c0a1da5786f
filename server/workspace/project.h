#pragma once

#include "server/commands/context.h"
#include "server/workspace/config.h"

namespace clscope {

struct ResolvedSettings : Settings {
  /// The clscope.json that applies, if there is one.
  std::optional<std::string> configPath;
  /// The files that were looked for. A change to any of them may change the settings.
  std::vector<std::string> consulted;
};

/// What the nearest .cproject, compile_commands.json and clscope.json say of a file,
/// in rising priority. Each is read again only when it has changed.
ResolvedSettings resolveSettings(const Context& context, const std::string& path);

/// How to compile a file: its project's options, then `overrides`, with the editor's unsaved text.
SourceInput resolveSource(const Context& context, const std::string& path,
                          const CompileOptions& overrides);

} // namespace clscope
