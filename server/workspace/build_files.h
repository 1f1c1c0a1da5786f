#pragma once

// Options from the files that build systems write. Only macros, include folders and the OpenCL
// standard are taken. Such a file that cannot be read says nothing: it may be half written.

#include "protocol/messages/source.h"

namespace clscope {

/// Options by absolute path of the source file.
using CompileCommands = std::map<std::string, CompileOptions>;

CompileCommands parseCompileCommands(const std::string& text, const std::string& path);

/// The file's own entry, or else the macros and folders of the entry nearest to it.
CompileOptions optionsFor(const CompileCommands& commands, const std::string& path);

/// From the first configuration of an Eclipse CDT project.
CompileOptions parseCproject(const std::string& text, const std::string& path);

} // namespace clscope
