#include "server/lsp/issues.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

namespace clscope::lsp {
namespace {

using namespace editor;
using What = Assumption::What;

constexpr size_t maxIssues = 500;
constexpr size_t maxNotes = 20;

bool looksLikeMacro(const std::string& name) {
  return std::ranges::none_of(name, [](unsigned char c) { return std::islower(c); }) &&
         !name.starts_with("CLK_");
}

class Explainer {
public:
  Explainer(const Reading& reading, const std::string& root)
      : path_(reading.view.path), text_(*reading.view.texts.at(path_)),
        config_(reading.configPath.value_or(root + "/" + std::string(configName))) {}

  void add(Problem problem) {
    // One issue for each #include, and one for each missing name but a plain variable's.
    bool isMacro = isUnresolved(problem) && looksLikeMacro(problem.name) &&
                   problem.cause != Cause::missingInclude &&
                   problem.cause != Cause::unknownFunction;
    std::string key = problem.included ? "#" + std::to_string(problem.begin)
                      : isMacro || problem.cause != Cause::unknownName ? problem.name
                                                                       : "";
    if (auto [first, isNew] = firsts_.try_emplace(key, issues.size()); !key.empty() && !isNew) {
      if (auto& notes = issues[first->second].notes; notes.size() < maxNotes)
        notes.push_back(problem.included ? problem.notes[0] : Label{{problem}, "also used here"});
      return;
    }
    Issue issue{std::move(problem)};
    if (isMacro) {
      macros_.push_back(issues.size());
      issue.message += ". If the host passes it with -D, define it in clscope.json";
      issue.configFixes.push_back(
          define(issue.name, issue.cause == Cause::unknownType ? "float" : "1"));
    } else if (issue.cause == Cause::unknownFunction) {
      functions_.push_back(issues.size());
    } else if (issue.cause == Cause::missingInclude) {
      issue.message += ", beside this file, in the include folders or in the workspace";
    } else if (issue.cause == Cause::newerBuiltin && issue.message.contains("C 2.0")) {
      issue.configFixes.push_back(forThisFile("Read this file as OpenCL C 2.0"));
      issue.configFixes.back().additions.std = "CL2.0";
    }
    if (issue.included)
      issue.message = fmt::format("in {}: {}", nameOfFile(issue.notes[0].file), issue.message);
    issues.push_back(std::move(issue));
  }

  /// Many missing names have one cause, so only the first is an error.
  void groupCauses() {
    group(macros_, "are not defined. If the host passes them with -D, define them in clscope.json");
    group(functions_, "are not declared here or in the workspace. If the host prepends a file, "
                      "name it under \"preludes\" in clscope.json");
    if (macros_.size() > 1) {
      ConfigFix all{"Define all the missing macros in clscope.json", config_};
      for (size_t index : macros_)
        all.additions.defines.insert(*issues[index].configFixes[0].additions.defines.begin());
      issues[macros_[0]].configFixes.push_back(all);
    }
  }

  void add(const Assumption& assumed) {
    auto use = findWord(text_.bytes(), assumed.name);
    Issue issue{{use.value_or(Range{0, text_.endOfLine(0)}), Severity::warning}};
    std::string where = relative(assumed.evidence.file, config_);
    if (assumed.what == What::macro) {
      issue.message = fmt::format("'{}' comes from the host, which passes it with -D in {}. {} {}",
                                  assumed.name, where,
                                  assumed.isFromHost ? "Taking its value there,"
                                                     : "The host computes its value, so assuming",
                                  assumed.value);
      issue.configFixes.push_back(define(assumed.name, assumed.value));
    } else if (assumed.what == What::folder) {
      issue.message =
          fmt::format("'{}' is not in the include folders. Using {}", assumed.name, where);
      std::string folder = relative(assumed.value, config_);
      issue.configFixes.push_back({"Add " + folder + " to the includes in clscope.json", config_});
      issue.configFixes.back().additions.includes = {folder};
    } else {
      issue.message = fmt::format("'{}' is not declared here. Reading {} first, as the host {}",
                                  assumed.name, where, assumed.isFromHost ? "does" : "must");
      std::string line = fmt::format("#include \"{}\"", relative(assumed.value, path_));
      uint32_t at = placeForInclude(issue.begin);
      bool hasCrlf = text_.bytes().contains("\r\n");
      issue.fixes.push_back({"Add " + line, {{{{at, at}}, line + (hasCrlf ? "\r\n" : "\n")}}});
      issue.configFixes.push_back(forThisFile("Read " + where + " before this file"));
      issue.configFixes.back().additions.preludes = {where};
    }
    issue.notes.push_back({assumed.evidence, "found here"});
    issues.push_back(std::move(issue));
  }

  std::vector<Issue> issues;

private:
  static std::string relative(const std::string& path, const std::string& toFile) {
    return std::filesystem::path(path).lexically_relative(folderOfFile(toFile));
  }

  /// Before the first #include, or else at the top.
  uint32_t placeForInclude(uint32_t use) const {
    size_t first = text_.bytes().find("\n#include");
    return first < use && !text_.bytes().starts_with("#include") ? first + 1 : 0;
  }

  ConfigFix define(const std::string& name, const std::string& value) const {
    ConfigFix fix{fmt::format("Define {} as {} in clscope.json", name, value), config_};
    fix.additions.defines[name] = {value};
    return fix;
  }

  ConfigFix forThisFile(const std::string& title) const {
    ConfigFix fix{title + ", in clscope.json", config_};
    std::string glob = "./";
    for (char c : relative(path_, config_))
      glob += std::string_view("*?[\\").contains(c) ? std::string{'\\', c} : std::string{c};
    fix.additions.files = {glob};
    return fix;
  }

  void group(const std::vector<size_t>& indices, const char* cause) {
    if (indices.size() < 3)
      return;
    std::vector<std::string> names;
    for (size_t index : indices) {
      names.push_back(issues[index].name);
      issues[index].severity = index == indices[0] ? Severity::error : Severity::warning;
    }
    issues[indices[0]].message = fmt::format("'{}' {}", fmt::join(names, "', '"), cause);
  }

  const std::string& path_;
  const Text& text_;
  std::string config_;
  std::map<std::string, size_t> firsts_;
  std::vector<size_t> macros_, functions_;
};

} // namespace

std::vector<Issue> explain(std::vector<Problem> problems, const Reading& reading,
                           const Repairs& repairs, const std::string& root) {
  Explainer explainer(reading, root);
  for (Problem& problem : problems)
    if (explainer.issues.size() < maxIssues)
      explainer.add(std::move(problem));
  explainer.groupCauses();
  for (const Assumption& assumption : repairs.assumptions)
    explainer.add(assumption);
  if (reading.configFailure)
    explainer.issues.insert(
        explainer.issues.begin(),
        issueOf(*reading.configFailure, *reading.view.texts.at(reading.view.path)));
  return std::move(explainer.issues);
}

Issue issueOf(const Finding& finding, Scene& scene) {
  auto placeOf = [&](const Location& location) {
    const Text& text = scene.text(location.file);
    uint32_t begin = text.offsetOf(location);
    // A driver that gives no column means the whole line.
    size_t indented = text.bytes().find_first_not_of(" \t", begin);
    Range range{begin, text.endOfWord(begin)};
    if (location.column <= 1 && indented != begin)
      range = {uint32_t(std::min(indented, text.bytes().size())),
               text.endOfLine(location.line - 1)};
    return Place{range, location.file == scene.path ? "" : location.file};
  };
  Issue issue{{placeOf(finding), finding.severity, finding.message}, finding.rule};
  for (const Note& note : finding.notes)
    issue.notes.push_back({placeOf(note), note.message});
  for (const Fix& fix : finding.fixes) {
    issue.fixes.push_back({fix.title});
    for (const Replacement& edit : fix.replacements) {
      const Text& text = scene.text(edit.file);
      Range range{text.offsetOf(edit), text.offsetOf({edit.file, edit.endLine, edit.endColumn})};
      issue.fixes.back().edits.push_back({{range, edit.file}, edit.text});
    }
  }
  return issue;
}

Issue issueOf(const Failure& failure, const Text& text) {
  return {{{0, text.endOfLine(0)}, Severity::error, failure.cause + ". " + failure.fix}};
}

void follow(std::vector<Issue>& issues, const Text& before, const Text& after) {
  if (issues.empty())
    return;
  std::string_view was = before.bytes(), now = after.bytes();
  size_t same = std::ranges::mismatch(was, now).in1 - was.begin();
  size_t sameAtEnd =
      std::mismatch(was.rbegin(), was.rend() - same, now.rbegin(), now.rend() - same).first -
      was.rbegin();
  size_t first = was.substr(0, same).rfind('\n') + 1, last = was.find('\n', was.size() - sameAtEnd);
  std::erase_if(issues, [&](auto& issue) { return issue.end >= first && issue.begin <= last; });
  auto move = [&](Range& range) {
    for (uint32_t* offset : {&range.begin, &range.end})
      *offset += *offset > same ? now.size() - was.size() : 0;
  };
  for (Issue& issue : issues) {
    move(issue);
    issue.fixes.clear();
    for (Label& note : issue.notes)
      if (note.file.empty())
        move(note);
  }
}

Json diagnosticOf(const Issue& issue, Scene& scene) {
  constexpr int severities[] = {1, 2, 4};
  Json diagnostic{{"severity", severities[int(issue.severity)]},
                  {"code", issue.rule},
                  {"source", issue.source}};
  diagnostic["range"] = scene.range(issue);
  std::string message = issue.message;
  bool showsNotes = scene.client.supports("/textDocument/publishDiagnostics/relatedInformation");
  for (const Label& note : issue.notes)
    if (showsNotes)
      diagnostic["relatedInformation"].push_back(
          {{"location", scene.location(note)}, {"message", note.text}});
    else
      message += fmt::format("\n{}:{}: {}", nameOfFile(note.file.empty() ? scene.path : note.file),
                             scene.text(note.file).positionOf(note.begin, Units::utf8).line + 1,
                             note.text);
  diagnostic["message"] = message;
  return diagnostic;
}

} // namespace clscope::lsp
