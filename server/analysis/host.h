#pragma once

#include "protocol/messages/source.h"
#include "server/commands/context.h"
#include "server/process/peer.h"

namespace clscope {

/// By its name: C or C++, and not a header, which kernels may include too.
bool isHostFile(std::string_view path);

/// Whether it names a function or a class of OpenCL's. If not, it is never parsed.
bool mentionsOpenCl(std::string_view text);

struct HostAnalysis {
  std::vector<Finding> findings;
  /// The kernel sources that were read, with their stamps from just before.
  std::map<std::string, uint64_t> sources;
};

/// Checks how a C or C++ file calls OpenCL. `named` are kernel sources that the user gave with it.
HostAnalysis analyzeHost(const Context& context, SourceInput input,
                         const std::vector<std::string>& named, const Call& call);

} // namespace clscope
