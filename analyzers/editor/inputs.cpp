#include "analyzers/editor/inputs.h"

#include "analyzers/frontend/diagnostics.h"

#include <llvm/Support/xxhash.h>

namespace clscope::editor {
namespace {

namespace vfs = llvm::vfs;

uint64_t statusOf(vfs::FileSystem& files, const std::string& path) {
  auto status = files.status(path);
  if (!status || !status->isRegularFile())
    return 0;
  return llvm::hash_combine(status->getUniqueID().getFile(), status->getSize(),
                            status->getLastModificationTime().time_since_epoch().count());
}

uint64_t contentsOf(vfs::FileSystem& files, const std::string& path) {
  auto buffer = files.getBufferForFile(path);
  return buffer ? llvm::xxh3_64bits((*buffer)->getBuffer()) : 0;
}

} // namespace

class Inputs::Watcher : public vfs::ProxyFileSystem {
public:
  Watcher(clscope::FileSystem files, Inputs& inputs)
      : ProxyFileSystem(std::move(files)), inputs_(inputs) {}

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& name) override {
    std::string path = name.str();
    uint64_t status = statusOf(getUnderlyingFS(), path);
    if (!inputs_.versions_.contains(path))
      inputs_.versions_[path] = {status, status ? contentsOf(getUnderlyingFS(), path) : 0};
    // Reading a FIFO or a device might never end.
    if (!status)
      return std::make_error_code(std::errc::no_such_file_or_directory);
    return ProxyFileSystem::openFileForRead(path);
  }

  /// Clang does not try a header whose folder is missing, so a later one would go unnoticed.
  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& name) override {
    auto found = ProxyFileSystem::status(name);
    if (!found)
      inputs_.absent_.insert(name.str());
    return found;
  }

private:
  Inputs& inputs_;
};

FileSystem Inputs::watch(FileSystem files) {
  *this = {};
  return llvm::makeIntrusiveRefCnt<Watcher>(std::move(files), *this);
}

bool Inputs::areCurrent(vfs::FileSystem& files) {
  for (auto& [path, version] : versions_) {
    uint64_t status = statusOf(files, path);
    if (status != version.status && (status ? contentsOf(files, path) : 0) != version.contents)
      return false;
    version.status = status;
  }
  return llvm::none_of(absent_, [&](const std::string& path) { return files.exists(path); });
}

void Inputs::list(std::vector<std::string>& paths) const {
  for (const auto& [path, version] : versions_)
    paths.push_back(tidyPath(path));
  for (const std::string& path : absent_)
    paths.push_back(tidyPath(path));
}

} // namespace clscope::editor
