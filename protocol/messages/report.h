#pragma once

#include "protocol/json.h"
#include "protocol/messages/result.h"

namespace clscope {

struct ReportResult : CommandResult {
  /// A whole page, which loads nothing else.
  std::string html;
};
CLSCOPE_FIELDS_WITH_BASE(ReportResult, CommandResult, html)

struct ReportRequest {
  static constexpr auto method = "opencl/report";
  using Result = ReportResult;
  Json result;
  std::map<std::string, std::string> sources;

  static constexpr FieldHelp help[] = {
      {"result", "Any command's result, or {error: FAILURE}."},
      {"sources", "The text that the result describes, by path. Other files that it names are "
                  "read from the open documents, or else from disk."}};
};
CLSCOPE_FIELDS(ReportRequest, result, sources)

} // namespace clscope
