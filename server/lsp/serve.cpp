#include "server/lsp/serve.h"

#include "server/analysis/host.h"
#include "server/commands/registry.h"
#include "server/lsp/server.h"
#include "server/workspace/files.h"

#include <malloc.h>
#include <unistd.h>

namespace clscope::lsp {
namespace {

std::string pathOf(const Json& params) { return absolutePath(params.at("textDocument").at("uri")); }

void addRoots(Surveyor& surveyor, const Json& folders) {
  for (const Json& folder : folders)
    surveyor.addRoot(absolutePath(folder.at("uri")));
}

Json initialize(Server& server, const Json& params) {
  server.client.initialize(params);
  auto& surveyor = server.services.get<Surveyor>();
  if (params.contains("workspaceFolders"))
    addRoots(surveyor, params["workspaceFolders"]);
  for (const char* older : {"rootUri", "rootPath"})
    if (surveyor.roots().empty() && params.contains(older) && params[older].is_string())
      surveyor.addRoot(absolutePath(params[older]));

  Json capabilities{
      {"positionEncoding", server.client.units == Units::utf8 ? "utf-8" : "utf-16"},
      {"textDocumentSync", {{"openClose", true}, {"change", 2}, {"save", Json::object()}}}};
  capabilities["workspace"]["workspaceFolders"] = {{"supported", true},
                                                   {"changeNotifications", true}};
  for (const auto& [method, feature] : Feature::all())
    if (feature->advertise)
      feature->advertise(server.client, capabilities);
  return {{"capabilities", capabilities},
          {"serverInfo", {{"name", "clscope"}, {"version", CLSCOPE_VERSION}}}};
}

std::string afterChanges(SharedText text, const Json& changes, Units units) {
  std::string bytes = text->bytes();
  for (const Json& change : changes) {
    const auto& inserted = change.at("text").get_ref<const std::string&>();
    if (!change.contains("range") || change["range"].is_null()) {
      bytes = inserted;
    } else {
      text = text ? text : std::make_shared<Text>(bytes);
      auto offsetOf = [&](const char* end) {
        return text->offsetOf(
            decode<Position>(change["range"].at(end), "the range", UnknownFields::ignore), units);
      };
      uint32_t begin = offsetOf("start");
      bytes.replace(begin, std::max(offsetOf("end"), begin) - begin, inserted);
    }
    text.reset();
  }
  return bytes;
}

void followDocuments(Server& server) {
  auto& documents = server.services.get<Documents>();
  auto on = [&](const char* method, Connection::NotificationHandler handler) {
    server.connection.onNotification(method, std::move(handler));
  };
  auto versionOf = [](const Json& params) {
    const Json& version = params.at("textDocument").value("version", Json());
    return version.is_number() ? version.get<int64_t>() : 0;
  };
  on("textDocument/didOpen", [&, versionOf](const Json& params) {
    std::string path = pathOf(params);
    documents.set(path, params["textDocument"].at("text"), versionOf(params));
    server.client.rememberUri(path, params["textDocument"]["uri"].get<std::string>());
    server.checker.changed(path, isHostFile(path) &&
                                     lookUp(params, "/textDocument/languageId") != "opencl");
  });
  on("textDocument/didChange", [&, versionOf](const Json& params) {
    std::string path = pathOf(params);
    SharedText text = documents.find(path);
    if (!text)
      fail(Blame::input, "change " + path, path + " is not open", "Open it first.");
    documents.set(path, afterChanges(text, params.at("contentChanges"), server.client.units),
                  versionOf(params));
    server.checker.changed(path);
  });
  on("textDocument/didClose", [&](const Json& params) {
    std::string path = pathOf(params);
    documents.close(path);
    server.checker.changed(path);
    server.client.rememberUri(path, std::nullopt);
  });
  on("textDocument/didSave", [&](const Json& params) { server.checker.saved(pathOf(params)); });
  on("workspace/didChangeWatchedFiles", [&](const Json&) { server.checker.lookAtDisk(); });
  on("workspace/didChangeWorkspaceFolders", [&](const Json& params) {
    auto& surveyor = server.services.get<Surveyor>();
    for (const Json& folder : params.at("event").at("removed"))
      surveyor.removeRoot(absolutePath(folder.at("uri")));
    addRoots(surveyor, params["event"].at("added"));
  });
}

} // namespace

Question::Question(Server& server, const Context& context, const Json& params,
                   Documents::Texts texts)
    : Scene(server.client, std::move(texts), ""), server(server), context(context), params(params) {
  if (const Json& uri = parameter("/textDocument/uri"); uri.is_string())
    path = absolutePath(uri);
}

const Json& Question::parameter(const char* pointer) const { return lookUp(params, pointer); }

editor::Range Question::selection() {
  if (params.contains("position"))
    return {offset(params["position"]), offset(params["position"])};
  return params.contains("range") ? offsets(params["range"])
                                  : editor::Range{0, uint32_t(text().bytes().size())};
}

View Question::view() {
  if (path.empty())
    fail(Blame::input, "read the request", "the request names no document",
         "Give \"textDocument\": {\"uri\": ...}.");
  auto known = server.checker.viewOf(path, open, context.stop);
  return known ? std::move(*known) : readingOf(context, path, open, {}).view;
}

} // namespace clscope::lsp

namespace clscope {

int serve() {
  using namespace lsp;
  // Each request has a thread, and an arena for each would hold on to freed memory.
  ::mallopt(M_ARENA_MAX, 2);
  Services services;
  Connection connection(STDIN_FILENO, STDOUT_FILENO, services);
  Server server(services, connection);
  connection.onEnd = [&] { server.lanes.end(); };
  connection.onRequest(
      "initialize", [&](const Context&, const Json& params) { return initialize(server, params); });
  for (const auto& [method, handler] : commands())
    connection.onRequest(method, [&](const Context& context, const Json& params) {
      return runCommand(server, context, method, params);
    });
  for (const auto& [method, feature] : Feature::all())
    connection.onOrderedRequest(method, [&] {
      return [&, texts = services.get<Documents>().texts()](const Context& context,
                                                            const Json& params) {
        Question question(server, context, params, texts);
        // The user's own C++ tooling answers all else about host code.
        if (method != "textDocument/codeAction" && server.checker.isHost(question.path))
          return Json();
        return feature->answer(question);
      };
    });
  followDocuments(server);
  return connection.run();
}

} // namespace clscope
