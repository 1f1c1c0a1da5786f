#include <llvm/Passes/PassPlugin.h>

/// Debian's Clang registers Polly's loop optimiser, which no kernel is compiled with here.
llvm::PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](llvm::PassBuilder&) {}};
}
