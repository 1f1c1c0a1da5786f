#pragma once

#include "protocol/messages/source.h"

namespace clscope {

/// Makes paths absolute against the folder `base`, moves -D, -I and -cl-std out of `options` into
/// their fields, and refuses any option that could load a plug-in or write a file.
CompileOptions normalized(CompileOptions given, const std::string& base = {});

/// Adds `overrides` to `options`. Its values win, and its folders are searched first.
void merge(CompileOptions& options, const CompileOptions& overrides);

} // namespace clscope
