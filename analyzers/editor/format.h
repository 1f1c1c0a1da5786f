#pragma once

#include "protocol/messages/editor.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace clscope::editor {

/// The edits that format the selection, in the style of the nearest .clang-format.
std::vector<Label> format(const FormatRequest& request, llvm::StringRef text,
                          llvm::vfs::FileSystem& files);

} // namespace clscope::editor
