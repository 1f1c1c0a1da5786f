// Quick fixes, code lenses, and the commands behind them.

#include "server/commands/registry.h"
#include "server/lsp/server.h"
#include "server/workspace/files.h"
#include "server/workspace/run_file.h"

#include <fmt/format.h>

#include <filesystem>

namespace clscope::lsp {
namespace {

using namespace editor;

constexpr auto configureCommand = "clscope.configure";

struct Lens {
  const char* name;
  const char* title;
};
constexpr Lens lenses[] = {
    {"run", "Run"}, {"profile", "Profile"}, {"sanitize", "Sanitize"}, {"tune", "Tune"}};

/// An open clscope.json is edited in the client, which may hold unsaved changes to it.
Json actionOf(const ConfigFix& fix, Question& question) {
  Json action{{"title", fix.title}};
  if (question.open.contains(fix.path)) {
    const std::string& text = question.text(fix.path).bytes();
    action["edit"] = question.workspaceEdit(
        {{{{0, uint32_t(text.size())}, fix.path}, withAdditions(text, fix.additions)}});
  } else {
    action["command"] = {{"title", fix.title},
                         {"command", configureCommand},
                         {"arguments", Json::array({encode(fix)})}};
  }
  return action;
}

Json codeActions(Question& question) {
  Json list = Json::array();
  if (const Json& only = question.parameter("/context/only");
      only.is_array() && !std::ranges::contains(only, Json("quickfix")))
    return list;
  bool takesActions =
      question.client.capability("/textDocument/codeAction/codeActionLiteralSupport").is_object();
  Range selected = question.selection();
  // Editors that send only the cursor expect the fixes of its line.
  if (selected.begin == selected.end) {
    uint32_t line = question.text().positionOf(selected.begin, Units::utf8).line;
    selected = {question.text().offsetOf({line, 0}, Units::utf8), question.text().endOfLine(line)};
  }
  for (Issue& issue : question.server.checker.issuesOf(question.path, question.context.stop)) {
    if (issue.end < selected.begin || issue.begin > selected.end)
      continue;
    if (takesActions && isUnresolved(issue) && !issue.included &&
        question.text().bytes().compare(
            std::min<size_t>(issue.begin, question.text().bytes().size()), issue.end - issue.begin,
            issue.name) == 0) {
      RespellRequest request;
      request.at = issue;
      for (const std::string& name : question.ask(request))
        issue.fixes.push_back({fmt::format("Change to '{}'", name), {{{issue}, name}}});
    }
    std::vector<Json> actions;
    for (const QuickFix& fix : issue.fixes)
      actions.push_back({{"title", fix.title}, {"edit", question.workspaceEdit(fix.edits)}});
    for (const ConfigFix& fix : issue.configFixes)
      actions.push_back(actionOf(fix, question));
    for (Json& action : actions) {
      action["kind"] = "quickfix";
      action["diagnostics"].push_back(diagnosticOf(issue, question));
      if (takesActions || action.contains("command"))
        list.push_back(takesActions ? action : action["command"]);
    }
  }
  return list;
}

/// By kernel. One that names no kernel is under the empty name.
std::map<std::string, std::string> runFilesOf(Question& question) {
  namespace fs = std::filesystem;
  std::set<std::string> files;
  std::error_code ignored;
  for (fs::directory_iterator entry(folderOfFile(question.path), ignored);
       entry != fs::directory_iterator(); entry.increment(ignored))
    if (isRunFile(entry->path().native()))
      files.insert(entry->path());
  std::map<std::string, std::string> byKernel;
  for (const std::string& file : files) {
    Json launch = Json::parse(question.text(file).bytes(), nullptr, /*allow_exceptions=*/false,
                              /*ignore_comments=*/true);
    const Json &source = lookUp(launch, "/source"), &kernel = lookUp(launch, "/kernel");
    if (source.is_string() && absolutePath(source, folderOfFile(file)) == question.path)
      byKernel.emplace(kernel.is_string() ? kernel.get<std::string>() : "", file);
  }
  return byKernel;
}

Json codeLenses(Question& question) {
  // A prototype and its definition have one name; the last is the definition.
  std::map<std::string, Range> byName;
  for (const OutlineEntry& entry : question.ask<OutlineRequest>())
    if (entry.kind == Kind::kernel)
      byName[entry.name] = entry.selection;
  std::multimap<Range, std::string> kernels;
  for (const auto& [name, range] : byName)
    kernels.emplace(range, name);
  auto runFiles = runFilesOf(question);
  Json list = Json::array();
  for (const auto& [range, kernel] : kernels) {
    std::string source = runFiles.contains(kernel)                      ? runFiles[kernel]
                         : kernels.size() == 1 && runFiles.contains("") ? runFiles[""]
                                                                        : question.path;
    for (auto [name, title] : lenses)
      list.push_back({{"range", question.range(range)},
                      {"command",
                       {{"title", title},
                        {"command", std::string("clscope.") + name},
                        {"arguments", Json::array({{{"source", source}, {"kernel", kernel}}})}}}});
  }
  return list;
}

std::string summaryOf(const Json& result) {
  auto duration = [](double ns) {
    return ns < 1e6 ? fmt::format("{:.1f} µs", ns / 1e3) : fmt::format("{:.2f} ms", ns / 1e6);
  };
  std::string text = "finished";
  if (const Json& best = lookUp(result, "/best/medianNs"); best.is_number())
    text = fmt::format("at best {} (measured), with work-groups of {}", duration(best),
                       dumpJson(lookUp(result, "/best/local")));
  else if (const Json& median = lookUp(result, "/time/medianNs"); median.is_number())
    text = duration(median) + " (median, measured)";
  if (const Json& device = lookUp(result, "/device/name"); device.is_string())
    text += " on " + device.get<std::string>();
  auto findings = decode<std::vector<Finding>>(result.at("findings"));
  if (findings.empty())
    text += ". No findings.";
  else
    text +=
        fmt::format(". {} finding{}. {}:{}: {}", findings.size(), findings.size() > 1 ? "s" : "",
                    nameOfFile(findings[0].file), findings[0].line, findings[0].message);
  if (const Json& assumed = lookUp(result, "/assumed"); !assumed.empty())
    text += fmt::format(" Assumed: {}", fmt::join(decode<std::vector<std::string>>(assumed), " "));
  return text;
}

Json configure(Question& question) {
  auto fix = decode<ConfigFix>(question.parameter("/arguments/0"), "the command's argument");
  if (nameOfFile(fix.path) != configName)
    fail(Blame::input, "change the configuration", fix.path + " is not a clscope.json",
         "Use the command as a quick fix gives it.");
  std::string text = withAdditions(readTextIfPresent(fix.path).value_or(""), fix.additions);
  parseConfig(text, fix.path);
  writeAtomically(fix.path, {text});
  question.server.checker.lookAtDisk();
  return nullptr;
}

struct LensArgument {
  std::string source;
  std::optional<std::string> kernel;
};
CLSCOPE_FIELDS(LensArgument, source, kernel)

Json executeCommand(Question& question) {
  auto command = decode<std::string>(question.parameter("/command"), "the command");
  if (command == configureCommand)
    return configure(question);
  for (auto [name, title] : lenses) {
    if (command != std::string("clscope.") + name)
      continue;
    auto argument = decode<LensArgument>(question.parameter("/arguments/0"), "the argument");
    auto show = [&](int type, const std::string& text) {
      question.server.connection.notify(
          "window/showMessage",
          {{"type", type},
           {"message", fmt::format("{} {}: {}", title,
                                   argument.kernel.value_or(nameOfFile(argument.source)), text)}});
    };
    try {
      Json result = runCommand(question.server, question.context, std::string("opencl/") + name,
                               encode(argument));
      show(hasErrors(decode<std::vector<Finding>>(result.at("findings"))) ? 1 : 3,
           summaryOf(result));
      return result;
    } catch (const Error& error) {
      show(1, error.failure.cause + ". " + error.failure.fix);
      return {{"error", encode(error.failure)}};
    }
  }
  fail(Blame::input, "run the command", "there is no command " + command,
       "Use one that the server's capabilities list.");
}

void offerCommands(const Client& client, Json& offered) {
  Json& names = offered["executeCommandProvider"]["commands"] = Json::array({configureCommand});
  if (!client.handlesCommands)
    for (const Lens& lens : lenses)
      names.push_back(std::string("clscope.") + lens.name);
}

std::vector<std::string> sourcesOf(const Context& context, const Json& params) {
  std::vector<std::string> sources;
  Json named = lookUp(params, "/sources");
  named.push_back(lookUp(params, "/source"));
  for (const Json& source : named)
    if (source.is_string()) {
      Launch launch;
      launch.source = source;
      sources.push_back(resolveLaunch(context, launch).source);
    }
  return sources;
}

const Feature actionFeatures[] = {
    {"textDocument/codeAction", codeActions, "codeActionProvider"},
    {"textDocument/codeLens", codeLenses,
     [](const Client&, Json& offered) { offered["codeLensProvider"] = Json::object(); }},
    {"workspace/executeCommand", executeCommand, offerCommands}};

} // namespace

Json runCommand(Server& server, const Context& context, const std::string& method,
                const Json& params) {
  const auto& command = commands().at(method);
  if (method != "opencl/build" && method != "opencl/sanitize")
    return command(context, params);
  auto texts = context.get<Documents>().texts();
  auto show = [&](const std::vector<Finding>& findings) {
    server.checker.addDeviceFindings(method, sourcesOf(context, params), findings, texts);
  };
  try {
    Json result = command(context, params);
    show(decode<std::vector<Finding>>(result.at("findings")));
    return result;
  } catch (const Error& error) {
    if (!error.failure.findings.empty())
      show(error.failure.findings);
    throw;
  }
}

} // namespace clscope::lsp
