// The only file that includes CLI11, which is slow to compile.

#include "server/cli/execute.h"
#include "server/lsp/serve.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <csignal>

using namespace clscope;

namespace {

void addFlag(CLI::App& app, const Flag& flag) {
  if (flag.kind == Flag::toggle) {
    app.add_flag(flag.names, flag.help);
    return;
  }
  CLI::Option* option = app.add_option(flag.names, CLI::callback_t(), flag.help);
  option->type_name(flag.valueName);
  option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (option->get_positional())
    option->required();
  if (option->get_positional() && flag.kind == Flag::list)
    option->expected(-1)->allow_extra_args();
}

int run(int argc, char** argv, Destination& destination) {
  CLI::App app("Builds, analyses, runs and profiles OpenCL kernels on any device.", "clscope");
  app.set_version_flag("--version", "clscope " CLSCOPE_VERSION);
  app.footer("Exit status: 0 all is well, 1 the kernel is at fault, 2 bad usage or input, 3 the "
             "environment failed.");
  app.require_subcommand(0, 1);
  for (const auto& [name, subcommand] : subcommands()) {
    CLI::App& command = *app.add_subcommand(name, subcommand.summary);
    command.footer("Example:\n  " + subcommand.example);
    for (const Flag& flag : subcommand.flags)
      addFlag(command, flag);
    command.add_flag("--json")->description("Print the result as JSON");
    command.add_option("-o,--output", destination.output, "Save the result as JSON")
        ->type_name("FILE");
    command.add_option("--html", destination.html, "Save a report page")->type_name("FILE");
  }
  std::string saved;
  CLI::App& page = *app.add_subcommand("report", "Make a report page from a saved result");
  page.add_option("RESULT", saved, "A file that --output wrote")->required()->type_name("");
  page.add_option("--html", destination.html, "The page to write")->required()->type_name("FILE");
  // Some editors add --stdio to every language server's command.
  app.add_subcommand("serve", "Serve LSP and JSON-RPC on stdio")->add_flag("--stdio")->group("");
  std::string schemaFolder;
  app.add_subcommand("schema", "Print the JSON Schemas of the protocol and of user files")
      ->add_option("FOLDER", schemaFolder, "Write one file for each here");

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
  const CLI::App& command = *app.get_subcommands().front();
  if (command.get_name() == "serve")
    return serve();
  if (command.get_name() == "schema") {
    writeSchemas(schemaFolder);
    return 0;
  }
  if (&command == &page) {
    writeReport(saved, destination.html);
    return 0;
  }
  const Subcommand& subcommand = subcommands().at(command.get_name());
  Json params = Json::object();
  for (const Flag& flag : subcommand.flags)
    applyFlag(flag, command.get_option(flag.names.substr(0, flag.names.find(',')))->results(),
              params);
  return execute(subcommand, params, destination);
}

} // namespace

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  // Found by hand, so that even a command line that does not parse is answered in JSON.
  std::vector<std::string_view> words(argv, argv + argc);
  Destination destination{.json =
                              std::ranges::find(words, "--json") < std::ranges::find(words, "--")};
  try {
    return run(argc, argv, destination);
  } catch (const std::exception& exception) {
    return report(failureOf(exception), destination);
  }
}
