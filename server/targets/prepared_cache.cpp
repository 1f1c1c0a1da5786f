#include "server/targets/prepared_cache.h"

#include "server/process/workers.h"
#include "server/targets/session.h"
#include "server/workspace/cache.h"
#include "server/workspace/files.h"

namespace clscope {
namespace {

namespace fs = std::filesystem;

/// One of 256, which bounds the cache.
fs::path slotOf(const std::string& path) {
  return cachePath("prepared/" + hashOf(path).substr(0, 2));
}

/// Another build of clscope may prepare files differently.
std::string withBuild(const std::string& key) {
  std::error_code absent;
  return key + std::to_string(fs::last_write_time(companionPath("clscope-worker"), absent)
                                  .time_since_epoch()
                                  .count());
}

} // namespace

std::optional<StoredPreparation> loadPreparation(const std::string& path,
                                                 const std::string& key) try {
  auto stored = decode<StoredPreparation>(parseMessagePack(readText(slotOf(path))));
  return stored.key == withBuild(key) ? std::optional(std::move(stored)) : std::nullopt;
} catch (const std::exception&) {
  return std::nullopt;
}

void storePreparation(const std::string& path, StoredPreparation preparation) try {
  preparation.key = withBuild(preparation.key);
  std::string packed;
  Json::to_msgpack(encode(preparation), packed);
  // It holds the user's source.
  fs::permissions(slotOf(path).parent_path(), fs::perms::owner_all);
  writeAtomically(slotOf(path), {packed});
} catch (const std::exception&) {
  return;
}

void expectPreparation(const Context& context, const std::string& path) {
  std::error_code absent;
  if (fs::last_write_time(slotOf(path), absent) <= fs::last_write_time(path, absent))
    context.get<Workers>().warmUp(context.stop);
}

} // namespace clscope
