#pragma once

#include "protocol/messages/source.h"
#include "server/commands/context.h"

namespace clscope {

/// How to compile a file: its project's options, then `overrides`, with the editor's unsaved text.
SourceInput resolveSource(const Context& context, const std::string& path,
                          const CompileOptions& overrides);

} // namespace clscope
