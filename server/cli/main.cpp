// The only file that includes CLI11, which is slow to compile.

#include "server/cli/execute.h"
#include "server/cli/manual.h"
#include "server/lsp/serve.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <csignal>

using namespace clscope;

namespace {

const Flag htmlFlag{"--html", "/html", Flag::text, "FILE", "Save a report page"};
const Flags destinationFlags{
    {"--json", "/json", Flag::toggle, "", "Print the result as JSON"},
    {"-o,--output", "/output", Flag::text, "FILE", "Save the result as JSON"},
    htmlFlag};

/// Those that send a request, and those that do not.
std::vector<Usage> allCommands() {
  std::vector<Usage> all{
      {"generate",
       "Print the man page, or a shell's completions",
       "clscope generate bash",
       {{"FORMAT", "/format", Flag::text, "", "man, bash, zsh or fish"}}},
      {"report",
       "Make a report page from a saved result",
       "clscope report saved.json --html saved.html",
       {{"RESULT", "/result", Flag::text, "", "A file that --output wrote"}, htmlFlag}},
      {"schema",
       "Print the JSON Schemas of the protocol and of user files",
       "clscope schema schemas",
       {{"FOLDER", "/folder", Flag::text, "", "Write one file for each here"}}},
      {"serve",
       "Serve LSP and JSON-RPC on stdio",
       "clscope serve",
       {{"--stdio", "/stdio", Flag::toggle, "", "Has no effect; some editors always add it"}}}};
  for (const auto& [name, subcommand] : subcommands())
    all.push_back(
        {name, subcommand.summary, subcommand.example, subcommand.flags + destinationFlags});
  std::ranges::sort(all, {}, &Usage::name);
  return all;
}

void addFlag(CLI::App& app, const Flag& flag) {
  if (flag.kind == Flag::toggle) {
    app.add_flag(flag.names, flag.help);
    return;
  }
  CLI::Option* option = app.add_option(flag.names, CLI::callback_t(), flag.help);
  option->type_name(flag.valueName);
  option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  option->required(flag.isPositional());
  if (flag.isPositional() && flag.kind == Flag::list)
    option->expected(-1)->allow_extra_args();
}

Json valuesOf(const Flags& flags, const CLI::App& command) {
  Json values = Json::object();
  for (const Flag& flag : flags)
    applyFlag(flag, command.get_option(flag.firstName())->results(), values);
  return values;
}

int perform(const CLI::App& command, const std::vector<Usage>& commands) {
  const std::string& name = command.get_name();
  if (auto found = subcommands().find(name); found != subcommands().end()) {
    Json to = valuesOf(destinationFlags, command);
    return execute(found->second, valuesOf(found->second.flags, command),
                   {to.contains("json"), to.value("output", ""), to.value("html", "")});
  }
  Json values = valuesOf(std::ranges::find(commands, name, &Usage::name)->flags, command);
  if (name == "serve")
    return serve();
  if (name == "schema")
    writeSchemas(values.value("folder", ""));
  else if (name == "report")
    writeReport(values["result"], values["html"]);
  else
    fmt::print("{}", generateManual(values["format"], commands));
  return 0;
}

int runCommandLine(int argc, char** argv) {
  CLI::App app(fmt::format("{}.", programSummary), "clscope");
  app.set_version_flag("--version", "clscope " CLSCOPE_VERSION);
  app.footer(fmt::format("Exit status: {}", exitStatuses));
  app.require_subcommand(0, 1);
  std::vector<Usage> commands = allCommands();
  for (const Usage& usage : commands) {
    CLI::App& command = *app.add_subcommand(usage.name, usage.summary);
    command.footer("Example:\n  " + usage.example);
    for (const Flag& flag : usage.flags)
      addFlag(command, flag);
  }
  app.get_subcommand("report")->get_option("--html")->required();
  app.get_subcommand("schema")->get_option("FOLDER")->required(false);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    auto chosen = app.get_subcommands();
    fail(Blame::input, "read the command line", error.what(),
         fmt::format("See clscope {}--help.", chosen.empty() ? "" : chosen[0]->get_name() + " "));
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return 2;
  }
  return perform(*app.get_subcommands().front(), commands);
}

} // namespace

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  try {
    return runCommandLine(argc, argv);
  } catch (const std::exception& exception) {
    // Found by hand, so that even a command line that does not parse is answered in JSON.
    std::vector<std::string_view> words(argv, argv + argc);
    return report(failureOf(exception),
                  {.json = std::ranges::find(words, "--json") < std::ranges::find(words, "--")});
  }
}
