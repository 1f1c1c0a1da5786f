#pragma once

#include "server/lsp/checker.h"

namespace clscope::lsp {

/// The parts of the language server, for features to use.
struct Server {
  Server(Services& services, Connection& connection)
      : services(services), connection(connection), checker(services, connection, client, lanes) {}

  Services& services;
  Connection& connection;
  Client client;
  Lanes lanes;
  Checker checker;
};

/// One request of the client's, with the documents as they were when it was sent.
struct Question : Scene {
  Question(Server& server, const Context& context, const Json& params, Documents::Texts texts);

  /// Null if the parameters lack it.
  const Json& parameter(const char* pointer) const;
  /// Its position, or else its range, or else the whole document.
  editor::Range selection();

  /// Asks the document's worker about the selection.
  template <class Request> Request::Result ask(Request request = {}) {
    if (request.at == editor::Range())
      request.at = selection();
    return server.lanes.ask(view(), std::move(request), context.stop);
  }
  View view();

  Server& server;
  const Context& context;
  const Json& params;
};

/// A constant of this type serves an LSP request.
struct Feature {
  using Answer = Json (*)(Question&);
  /// Adds to the server's capabilities.
  using Advertise = std::function<void(const Client&, Json& capabilities)>;

  Feature(const std::string& method, Answer answer, Advertise advertise = {})
      : answer(answer), advertise(std::move(advertise)) {
    all().emplace(method, this);
  }
  /// For a capability that is only ever true.
  Feature(const std::string& method, Answer answer, const char* capability)
      : Feature(method, answer, [=](const Client&, Json& offered) { offered[capability] = true; }) {
  }

  static std::map<std::string, const Feature*>& all() {
    static std::map<std::string, const Feature*> features;
    return features;
  }

  Answer answer;
  Advertise advertise;
};

/// Runs an opencl/* command. What it finds on a device joins the diagnostics.
Json runCommand(Server& server, const Context& context, const std::string& method,
                const Json& params);

} // namespace clscope::lsp
