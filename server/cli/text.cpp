#include "protocol/messages/text.h"

#include "server/cli/subcommand.h"
#include "server/commands/registry.h"

namespace clscope {
namespace {

TextResult text(const Context&, const TextRequest& request) {
  auto common = decode<CommandResult>(request.result, "the result", UnknownFields::ignore);
  auto found = subcommands().find(common.method.substr(common.method.find('/') + 1));
  if (found == subcommands().end() || !found->second.print)
    fail(Blame::input, "print the result",
         fmt::format("the command line prints no result of \"{}\"", common.method),
         "Send a command's result as it came.");

  TextResult result;
  auto append = [](void* text, const char* bytes, size_t size) {
    static_cast<std::string*>(text)->append(bytes, size);
    return ssize_t(size);
  };
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(
      ::fopencookie(&result.text, "w", {.write = append}), std::fclose);
  Terminal terminal(stream.get());
  found->second.print(request.result, terminal);
  terminal.findings(common.findings);
  stream.reset();
  return result;
}

const Command<TextRequest> command(text);

} // namespace
} // namespace clscope
