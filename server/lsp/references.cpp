// Definitions, references, highlights and renaming.

#include "server/lsp/server.h"

#include <fmt/format.h>

namespace clscope::lsp {
namespace {

using namespace editor;

/// Each is parsed, which can take a second.
constexpr size_t maxFilesSearched = 2000;

/// For a function that the file only declares, or a name that it does not know.
Json definitionsInWorkspace(Question& question, const std::string& name) {
  auto& surveyor = question.context.get<Surveyor>();
  auto survey = surveyor.fresh(surveyor.rootOf(question.path));
  Json locations = Json::array();
  for (const std::string& file : survey->kernelSide) {
    auto definitions = question.open.contains(file)
                           ? surveySource(question.text(file).bytes()).definitions
                           : survey->files.at(file)->definitions;
    for (const SurveyedName& definition : definitions)
      if (definition.name == name)
        locations.push_back(question.location({definition, file}));
  }
  return locations;
}

Json goToDefinition(Question& question) {
  auto target = question.ask<TargetRequest>();
  if (!target || target->isBuiltin)
    return Json::array();
  if (!target->definition && target->kind != Kind::file)
    if (Json found = definitionsInWorkspace(question, target->name); !found.empty())
      return found;
  auto place = target->definition ? target->definition : target->declaration;
  return place ? Json::array({question.location(*place)}) : Json::array();
}

Json goToDeclaration(Question& question) {
  auto target = question.ask<TargetRequest>();
  return target && target->declaration ? Json::array({question.location(*target->declaration)})
                                       : Json::array();
}

/// The other files that hold the name.
std::vector<std::string> candidatesFor(Question& question, const Target& target) {
  auto& surveyor = question.context.get<Surveyor>();
  std::set<std::string> files(target.dependencies.begin(), target.dependencies.end());
  auto roots = surveyor.roots();
  roots.push_back(surveyor.rootOf(question.path));
  for (const std::string& root : std::set(roots.begin(), roots.end())) {
    auto survey = surveyor.fresh(root);
    files.insert(survey->kernelSide.begin(), survey->kernelSide.end());
  }
  for (const auto& [file, text] : question.open)
    if (!file.ends_with(".json"))
      files.insert(file);
  std::vector<std::string> candidates;
  for (const std::string& file : files)
    if (file != question.path && !file.ends_with("/opencl-c-base.h") &&
        findWord(Scene(question.client, question.open, file).text().bytes(), target.name))
      candidates.push_back(file);
  if (candidates.size() > maxFilesSearched)
    fail(Blame::input, "search the workspace",
         fmt::format("'{}' is in {} files, over the limit of {}", target.name, candidates.size(),
                     maxFilesSearched),
         "Open a smaller folder.");
  return candidates;
}

/// By file. Files that are not open are parsed by a worker of this request's own.
std::map<std::string, Uses> usesEverywhere(Question& question, Target target,
                                           const std::optional<std::string>& newName = {}) {
  if (target.declaration && target.declaration->file.empty())
    target.declaration->file = question.path;
  UsesRequest request{{}, target, newName};
  std::map<std::string, Uses> uses{{question.path, question.ask(request)}};
  if (target.isLocal || target.isBuiltin)
    return uses;

  const Context& context = question.context;
  auto candidates = candidatesFor(question, target);
  std::optional<Lanes> own;
  std::optional<std::stop_callback<std::function<void()>>> endOnCancel;
  for (const std::string& file : candidates) {
    context.progress("Reading " + nameOfFile(file), double(uses.size()) / candidates.size());
    if (auto view = question.server.checker.viewOf(file, question.open, context.stop)) {
      uses[file] = question.server.lanes.ask(*view, request, context.stop);
      continue;
    }
    if (!own)
      endOnCancel.emplace(context.stop, [&lanes = own.emplace()] { lanes.end(); });
    Repairs repairs;
    View view;
    settle(context, *own, file, question.open, repairs,
           [&](const Reading& reading, const Checked&) { view = reading.view; });
    uses[file] = own->ask(view, request, context.stop);
  }
  return uses;
}

Json findReferences(Question& question) {
  Json locations = Json::array();
  auto target = question.ask<TargetRequest>();
  if (!target || !target->id)
    return locations;
  bool wantsDeclarations = question.parameter("/context/includeDeclaration") != false;
  for (const auto& [file, found] : usesEverywhere(question, *target))
    for (const Use& use : found.uses)
      if (wantsDeclarations || !use.declares)
        locations.push_back(question.location({use, file}));
  return locations;
}

Json highlight(Question& question) {
  Json highlights = Json::array();
  auto target = question.ask<TargetRequest>();
  if (target && target->id)
    for (const Use& use : question.ask(UsesRequest{{}, *target}).uses)
      if (use.begin < use.end)
        highlights.push_back({{"range", question.range(use)},
                              {"kind", use.writes     ? 3
                                       : use.declares ? 1
                                                      : 2}});
  return highlights;
}

[[noreturn]] void refuseRename(std::string cause, std::string fix) {
  fail(Blame::code, "rename", std::move(cause), std::move(fix));
}

Target renamable(Question& question) {
  auto target = question.ask<TargetRequest>();
  if (target && target->isBuiltin)
    refuseRename(fmt::format("'{}' is part of OpenCL C", target->name), "Choose a name of yours.");
  if (!target || !target->id || !target->declaration)
    refuseRename("no name that the code declares is here", "Put the cursor on one.");
  return *target;
}

Json prepareToRename(Question& question) {
  Target target = renamable(question);
  return {{"range", question.range(target)}, {"placeholder", target.name}};
}

/// A use that a macro supplies is renamed in the macro's body, if the name is written there.
void requireWritten(Question& question, const Target& target,
                    const std::map<std::string, Uses>& uses) {
  bool isInMacroBody = false;
  std::optional<Place> supplied;
  for (const auto& [file, found] : uses) {
    isInMacroBody |= found.isInMacroBody;
    for (const Use& use : found.uses)
      if (use.begin == use.end)
        supplied = {use, file};
  }
  if (supplied && !isInMacroBody)
    refuseRename(
        fmt::format("the macro at {}:{} spells '{}' itself", nameOfFile(supplied->file),
                    question.text(supplied->file).positionOf(supplied->begin, Units::utf8).line + 1,
                    target.name),
        "Pass the name to the macro as an argument, or rename it by hand.");
}

Json renameTarget(Question& question) {
  Target target = renamable(question);
  auto name = decode<std::string>(question.parameter("/newName"), "the new name");
  if (name.empty() || std::isdigit(uint8_t(name[0])) ||
      !std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) || c == '_'; }))
    refuseRename(fmt::format("'{}' is not an identifier", name),
                 "Use letters, digits and underscores.");
  if (name == target.name)
    return question.workspaceEdit({});
  auto uses = usesEverywhere(question, target, name);
  requireWritten(question, target, uses);
  std::vector<Label> edits;
  for (const auto& [file, found] : uses) {
    if (found.clash)
      refuseRename(fmt::format("{}, in {}", *found.clash, nameOfFile(file)),
                   "Choose another name.");
    for (const Use& use : found.uses)
      if (use.begin < use.end)
        edits.push_back({{use, file}, name});
  }
  return question.workspaceEdit(edits);
}

const Feature definition("textDocument/definition", goToDefinition, "definitionProvider");
const Feature declaration("textDocument/declaration", goToDeclaration, "declarationProvider");
const Feature references("textDocument/references", findReferences, "referencesProvider");
const Feature highlights("textDocument/documentHighlight", highlight, "documentHighlightProvider");
const Feature prepareRename("textDocument/prepareRename", prepareToRename);
const Feature renaming("textDocument/rename", renameTarget,
                       [](const Client& client, Json& offered) {
                         offered["renameProvider"] =
                             client.supports("/textDocument/rename/prepareSupport")
                                 ? Json{{"prepareProvider", true}}
                                 : Json(true);
                       });

} // namespace
} // namespace clscope::lsp
