#pragma once

// Turns recorded build options into a project's configuration.

#include "server/trace/log.h"

namespace clscope::trace {

/// For a build that has a source, with absolute paths. Fails if an option is one that clscope does
/// not pass on.
CompileOptions optionsOf(const Build& build);

/// The fields that are not empty, as clscope.json holds them.
Json settingsOf(const CompileOptions& options);

/// Adds the log's options to the clscope.json at `path`. Returns what could not be saved, and why.
std::vector<std::string> saveOptions(const Log& log, const std::string& path);

} // namespace clscope::trace
