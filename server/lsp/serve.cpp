#include "server/lsp/serve.h"

#include "server/commands/registry.h"
#include "server/lsp/connection.h"
#include "server/workspace/documents.h"
#include "server/workspace/files.h"

#include <unistd.h>

namespace clscope {

int serve() {
  Services services;
  Connection connection(STDIN_FILENO, STDOUT_FILENO, services);
  for (const auto& [method, handler] : commands())
    connection.onRequest(method, handler);

  connection.onRequest("initialize", [](const Context&, const Json&) {
    return Json{{"capabilities", {{"textDocumentSync", 1}}},
                {"serverInfo", {{"name", "clscope"}, {"version", CLSCOPE_VERSION}}}};
  });
  auto& documents = services.get<Documents>();
  auto pathOf = [](const Json& params) {
    return absolutePath(params.at("textDocument").at("uri"));
  };
  connection.onNotification("textDocument/didOpen", [&](const Json& params) {
    documents.set(pathOf(params), params.at("textDocument").at("text"));
  });
  connection.onNotification("textDocument/didChange", [&](const Json& params) {
    for (const Json& change : params.at("contentChanges"))
      documents.set(pathOf(params), change.at("text"));
  });
  connection.onNotification("textDocument/didClose",
                            [&](const Json& params) { documents.close(pathOf(params)); });
  return connection.run();
}

} // namespace clscope
