#pragma once

#include "protocol/messages/prepare.h"
#include "server/targets/session.h"

namespace clscope {

/// A user's file, made ready for one device.
struct Program {
  /// With all that was learnt of the device's dialect.
  SourceInput input;
  PreparedSource source;
  std::shared_ptr<const ProgramText> text;
};

/// Prepares the file, or reuses the last result if nothing that it depends on has changed.
std::shared_ptr<const Program> prepareProgram(Session& session, SourceInput input);

void requireCompiler(const Device& device);

/// Builds it, and fails with the findings if the driver rejects it.
BuiltProgram buildOrFail(Session& session, const Program& program);

} // namespace clscope
