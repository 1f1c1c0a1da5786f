#pragma once

// Derives JSON Schemas (draft 7) from messages, so that the two cannot drift apart.

#include "protocol/codec.h"

#include <boost/core/type_name.hpp>

#include <span>

namespace clscope {

class SchemaBuilder {
public:
  /// In what the server reads, any field may be left out.
  template <class T> Json input() {
    written_ = false;
    return describe<T>();
  }
  /// In what the server writes, all are there but the optional ones.
  template <class T> Json output() {
    written_ = true;
    return describe<T>();
  }
  /// A whole document, with `root` and the definitions that it refers to.
  Json document(std::string_view title, Json root);

private:
  template <class T> Json describe() {
    if constexpr (Message<T>) {
      std::string name = definitionName(boost::core::type_name<T>());
      if (startDefinition(name)) {
        forEachField<T>([&](auto field) {
          using Value = std::remove_cvref_t<decltype(std::declval<T>().*field.pointer)>;
          addField(name, wireName(field.name), describe<Value>(),
                   !Optional<Value> && !std::same_as<Value, Json>);
        });
        addHelpOf<T>(name);
      }
      return keyword("$ref", "#/definitions/" + name);
    } else if constexpr (NamedEnum<T>) {
      return keyword("enum", namesOf<T>());
    } else if constexpr (Optional<T>) {
      return describe<typename T::value_type>();
    } else if constexpr (List<T>) {
      return container("array", "items", describe<typename T::value_type>());
    } else if constexpr (Dictionary<T>) {
      return container("object", "additionalProperties", describe<typename T::mapped_type>());
    } else if constexpr (std::same_as<T, Json>) {
      return Json::object();
    } else if constexpr (std::same_as<T, MacroValue>) {
      return keyword("type", {"string", "number", "boolean"});
    } else {
      return keyword("type", std::same_as<T, bool>         ? "boolean"
                             : std::is_floating_point_v<T> ? "number"
                             : std::is_scalar_v<T>         ? "integer"
                                                           : "string");
    }
  }

  template <class T> void addHelpOf(const std::string& name) {
    using namespace boost::describe;
    if constexpr (requires { T::help; })
      addHelp(name, T::help);
    boost::mp11::mp_for_each<describe_bases<T, mod_public>>(
        [&]<class Base>(Base) { addHelpOf<typename Base::type>(name); });
  }

  static std::string definitionName(const std::string& typeName);
  static Json keyword(const char* name, Json value);
  static Json container(const char* type, const char* itemKeyword, Json item);
  bool startDefinition(const std::string& name);
  void addField(const std::string& name, std::string_view field, Json schema, bool alwaysWritten);
  void addHelp(const std::string& name, std::span<const FieldHelp> help);

  Json definitions_;
  bool written_ = false;
};

/// Describes `{params, result, error}`, where `error` is the `data` of a JSON-RPC error.
template <class Request> Json requestSchema() {
  SchemaBuilder builder;
  Json root;
  root["properties"]["params"] = builder.input<Request>();
  root["properties"]["result"] = builder.output<typename Request::Result>();
  root["properties"]["error"] = builder.output<Failure>();
  return builder.document(Request::method, std::move(root));
}

/// Describes a file that users write.
template <class Contents> Json fileSchema(std::string_view title) {
  SchemaBuilder builder;
  Json root;
  root["allOf"].push_back(builder.input<Contents>());
  return builder.document(title, std::move(root));
}

} // namespace clscope
