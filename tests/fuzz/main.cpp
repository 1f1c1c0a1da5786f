// CLSCOPE_FUZZ=TARGET fuzz FOLDER [libFuzzer's flags] puts the target's seeds in FOLDER and fuzzes
// from there. Without the variable, it lists the targets.

#include "server/workspace/files.h"
#include "tests/fuzz/targets.h"

#include <fmt/format.h>

#include <filesystem>

static const clscope::FuzzTarget* target;

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  const char* chosen = std::getenv("CLSCOPE_FUZZ");
  if (!chosen || *count < 2) {
    for (const auto& entry : clscope::fuzzTargets())
      fmt::print("{}\n", entry.first);
    std::exit(0);
  }
  target = &clscope::fuzzTargets().at(chosen);
  if (const char* folder = (*arguments)[1]; std::filesystem::is_directory(folder))
    for (size_t i = 0; i < target->seeds.size(); ++i)
      clscope::writeAtomically(fmt::format("{}/seed-{}", folder, i), {target->seeds[i]});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  target->accepts({bytes, size});
  return 0;
}
