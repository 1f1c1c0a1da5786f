#pragma once

// Keeps the last preparation of each file in the user's cache, so that a new process that finds the
// file unchanged need not start Clang.

#include "protocol/messages/prepare.h"
#include "server/commands/context.h"

namespace clscope {

struct StoredPreparation {
  /// Names the device, the file and the options.
  std::string key;
  Dialect dialect;
  PreparedSource source;
};
CLSCOPE_FIELDS(StoredPreparation, key, dialect, source)

/// The caller checks its dependencies.
std::optional<StoredPreparation> loadPreparation(const std::string& path, const std::string& key);
void storePreparation(const std::string& path, StoredPreparation preparation);

/// Starts Clang ahead of need, unless the cache will probably serve.
void expectPreparation(const Context& context, const std::string& path);

} // namespace clscope
