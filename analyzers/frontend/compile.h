#pragma once

#include "protocol/messages/source.h"

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <memory>

namespace clang {
class CompilerInvocation;
class FrontendAction;
} // namespace clang
namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace clscope {

using FileSystem = llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>;

/// The disk, under the input's unsaved text. Refers to `input`, which must outlive it.
FileSystem fileSystemFor(const SourceInput& input);

/// Sets Clang up to read the input as its device would. `extra` holds -cc1 arguments; a later
/// -triple replaces the default, SPIR.
std::shared_ptr<clang::CompilerInvocation>
invocationFor(const SourceInput& input, const std::vector<std::string>& extra = {});

/// Runs the action, and returns Clang's diagnostics.
std::vector<Finding> compile(std::shared_ptr<clang::CompilerInvocation> invocation,
                             FileSystem files, clang::FrontendAction& action);

} // namespace clscope
