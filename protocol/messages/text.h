#pragma once

#include "protocol/json.h"
#include "protocol/messages/result.h"

namespace clscope {

struct TextResult : CommandResult {
  std::string text;
};
CLSCOPE_FIELDS_WITH_BASE(TextResult, CommandResult, text)

/// What the command line prints for a result, for an IDE's console.
struct TextRequest {
  static constexpr auto method = "opencl/text";
  using Result = TextResult;
  Json result;

  static constexpr FieldHelp help[] = {{"result", "The result of a command."}};
};
CLSCOPE_FIELDS(TextRequest, result)

} // namespace clscope
