#pragma once

#include "server/cli/subcommand.h"

namespace clscope {

/// The flags that say where a result goes.
struct Destination {
  bool json = false;
  std::string output;
  std::string html;
};

/// Runs the subcommand's request, delivers its result, and returns the exit status.
int execute(const Subcommand& subcommand, const Json& params, const Destination& destination);

/// Writes the report page of a result that --output saved.
void writeReport(const std::string& saved, const std::string& html);

/// Prints the failure, and returns the exit status.
int report(const Failure& failure, const Destination& destination);

/// Prints every schema, or writes each into `folder`.
void writeSchemas(const std::string& folder);

} // namespace clscope
