#pragma once

#include "server/agent/devices.h"

#include <set>

namespace clscope {

struct LoadedProgram {
  const OpenDevice* device = nullptr;
  Owned<cl_program> handle;
  /// The kernels and sizes that have had their first launch.
  std::set<std::string> warmedUp;
  bool isBinary = false;
};

/// `name` is one that a CompileRequest gave.
LoadedProgram& loadedProgram(const std::string& name);

} // namespace clscope
