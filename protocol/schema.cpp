#include "protocol/schema.h"

namespace clscope {

Json SchemaBuilder::document(std::string_view title, Json root) {
  root["$schema"] = "http://json-schema.org/draft-07/schema#";
  root["title"] = title;
  root["type"] = "object";
  root["definitions"] = std::move(definitions_);
  return root;
}

std::string SchemaBuilder::definitionName(const std::string& typeName) {
  return typeName.substr(typeName.rfind(':') + 1);
}

Json SchemaBuilder::keyword(const char* name, Json value) { return {{name, std::move(value)}}; }

Json SchemaBuilder::container(const char* type, const char* itemKeyword, Json item) {
  return {{"type", type}, {itemKeyword, std::move(item)}};
}

bool SchemaBuilder::startDefinition(const std::string& name) {
  if (definitions_.contains(name))
    return false;
  definitions_[name] = container("object", "additionalProperties", false);
  if (!written_)
    definitions_[name]["patternProperties"]["^\\$schema$"] = keyword("type", "string");
  return true;
}

void SchemaBuilder::addField(const std::string& name, std::string_view field, Json schema,
                             bool alwaysWritten) {
  definitions_[name]["properties"][field] = std::move(schema);
  if (written_ && alwaysWritten)
    definitions_[name]["required"].push_back(field);
}

void SchemaBuilder::addHelp(const std::string& name, std::span<const FieldHelp> help) {
  for (auto [field, text] : help)
    definitions_[name]["properties"].at(field)["description"] = text;
}

} // namespace clscope
