#pragma once

#include "protocol/messages/source.h"

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <functional>
#include <memory>

namespace clang {
class CompilerInstance;
class CompilerInvocation;
class FrontendAction;
class Token;
} // namespace clang
namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace clscope {

using FileSystem = llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>;

/// The folder whose `include` holds Clang's own headers.
std::string clangResources();

/// The disk, under the input's unsaved text. Refers to `input`, which must outlive it.
FileSystem fileSystemFor(const SourceInput& input);

/// Sets Clang up to read the input as its device would. `extra` holds -cc1 arguments; a later
/// -triple replaces the default, SPIR.
std::shared_ptr<clang::CompilerInvocation>
invocationFor(const SourceInput& input, const std::vector<std::string>& extra = {});

/// Teaches a parse what Clang does not know of OpenCL. It needs a preprocessor, whose one token
/// watcher it takes; `watcher` gets the tokens too. compile() does this by itself.
void adaptParser(clang::CompilerInstance& compiler,
                 std::function<void(const clang::Token&)> watcher = nullptr);

/// Runs the action, and returns Clang's diagnostics.
std::vector<Finding> compile(std::shared_ptr<clang::CompilerInvocation> invocation,
                             FileSystem files, clang::FrontendAction& action);

} // namespace clscope
