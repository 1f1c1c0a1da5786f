#pragma once

// Most real files do not compile alone: something includes them, or the host passes macros and
// prepends other files. This finds what is missing in the workspace and assumes it.

#include "server/commands/context.h"
#include "server/lsp/lanes.h"
#include "server/workspace/survey.h"

#include <set>

namespace clscope::lsp {

/// One thing assumed in order to read a document.
struct Assumption {
  enum class What { folder, prelude, macro };
  What what = What::folder;
  /// The include or the identifier that was missing.
  std::string name;
  /// A folder, a file or a macro's value.
  std::string value;
  /// Where the workspace showed it.
  editor::Place evidence;
  /// For a macro, whether the value is the host's. For a prelude, whether host code names both
  /// files.
  bool isFromHost = false;
  /// Whether the name is only in a header. Otherwise this is dropped once the name is gone.
  bool isForHeader = false;
};

/// What has been learnt about one document.
struct Repairs {
  std::optional<std::string> includer;
  std::vector<Assumption> assumptions;
  std::set<std::string> tried;
  /// The configured options and the #include lines that all this was worked out for.
  std::optional<std::pair<CompileOptions, size_t>> basis;
  /// Whether the next check is to look for more. Otherwise half-typed names would set off trials.
  bool isDue = true;
};

struct Reading {
  View view;
  /// Set if the configuration could not be read. The view then has default options.
  std::optional<Failure> configFailure;
  std::optional<std::string> configPath;
  std::vector<std::string> configFiles;
};

/// The document with its configured options and its repairs.
Reading readingOf(const Context& context, const std::string& path, Documents::Texts texts,
                  const Repairs& repairs);

/// Checks the document, and again with each repair that its errors suggest. Calls `report` once,
/// with the best outcome, as early as it can.
void settle(const Context& context, Lanes& lanes, const std::string& path,
            const Documents::Texts& texts, Repairs& repairs,
            const std::function<void(const Reading&, editor::Checked)>& report);

/// Whether the survey suggests a repair that has not been tried.
bool canRepair(const Survey& survey, const std::string& path, const editor::Checked& checked,
               Repairs repairs);

bool isUnresolved(const editor::Problem& problem);

} // namespace clscope::lsp
