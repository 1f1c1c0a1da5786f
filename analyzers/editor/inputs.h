#pragma once

#include "analyzers/frontend/compile.h"

#include <llvm/Support/VirtualFileSystem.h>

#include <set>

namespace clscope::editor {

/// The files that a parse read or looked for, and what they held.
class Inputs {
public:
  /// `files`, noting here what is opened through it. It must not outlive this.
  FileSystem watch(FileSystem files);
  /// Whether each is as it was. Opening a file in the editor, or saving it, changes nothing.
  bool areCurrent(llvm::vfs::FileSystem& files);
  void list(std::vector<std::string>& paths) const;

private:
  class Watcher;
  struct Version {
    uint64_t status = 0, contents = 0;
  };
  std::map<std::string, Version> versions_;
  std::set<std::string> absent_;
};

} // namespace clscope::editor
