#pragma once

#include "server/lsp/client.h"
#include "server/lsp/repairs.h"
#include "server/workspace/config.h"

namespace clscope::lsp {

/// A quick fix that adds to clscope.json.
struct ConfigFix {
  std::string title;
  std::string path;
  Override additions;
};
CLSCOPE_FIELDS(ConfigFix, title, path, additions)

/// What becomes one LSP diagnostic.
struct Issue : editor::Problem {
  std::string rule = "compile";
  std::string source = "clscope";
  std::vector<ConfigFix> configFixes;
};

/// Clang's problems, with each cause named once, and a word on each thing that was assumed. A new
/// clscope.json would go in `root`.
std::vector<Issue> explain(std::vector<editor::Problem> problems, const Reading& reading,
                           const Repairs& repairs, const std::string& root);

/// For a finding in the scene's file.
Issue issueOf(const Finding& finding, Scene& scene);
Issue issueOf(const Failure& failure, const Text& text);

/// Moves issues from one version of a text to the next, and drops those on the lines that changed.
void follow(std::vector<Issue>& issues, const Text& before, const Text& after);

Json diagnosticOf(const Issue& issue, Scene& scene);

} // namespace clscope::lsp
