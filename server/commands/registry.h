#pragma once

#include "protocol/schema.h"
#include "server/commands/context.h"

namespace clscope {

/// By JSON-RPC method. Both doors, the command line and the language server, call these.
inline auto& commands() {
  static std::map<std::string, std::function<Json(const Context&, const Json&)>> all;
  return all;
}

/// By file name, without ".json". `clscope schema` writes them out.
inline auto& schemas() {
  static std::map<std::string, Json (*)()> all;
  return all;
}

/// A constant of this type adds a schema.
struct PublishedSchema {
  PublishedSchema(const std::string& name, Json (*make)()) { schemas()[name] = make; }
};

/// A constant of this type adds a command and its schema. The result derives from CommandResult.
template <class Request> struct Command {
  explicit Command(Request::Result (*handler)(const Context&, const Request&)) {
    std::string method = Request::method;
    commands()[method] = [handler](const Context& context, const Json& params) {
      auto result = handler(context, decode<Request>(params));
      result.method = Request::method;
      return encode(result);
    };
    schemas()[method.substr(method.find('/') + 1)] = requestSchema<Request>;
  }
};

} // namespace clscope
