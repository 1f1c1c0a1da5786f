#include "server/lsp/client.h"

#include "protocol/codec.h"
#include "server/workspace/files.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

namespace clscope::lsp {
namespace {

bool lists(const Json& list, const char* item) {
  return list.is_array() && std::ranges::contains(list, Json(item));
}

/// A comment is the user's text, and must not turn into links, images or HTML. Only `code` stays.
std::string escapeMarkdown(const std::string& text) {
  std::string escaped;
  bool keepsCode = std::ranges::count(text, '`') % 2 == 0 && !text.contains("``") &&
                   text.find('\n') >= text.rfind('`');
  bool inCode = false;
  for (size_t i = 0; i < text.size(); ++i) {
    char c = text[i];
    bool inWord = c == '_' && i > 0 && std::isalnum(uint8_t(text[i - 1])) &&
                  std::isalnum(uint8_t(text[i + 1]));
    if (c == '`' && keepsCode)
      inCode = !inCode;
    else if (!inCode && !inWord && std::string_view("\\`*_[<#&~").contains(c))
      escaped += '\\';
    escaped += c;
  }
  return escaped;
}

} // namespace

const Json& lookUp(const Json& json, const char* path) {
  static const Json nothing;
  Json::json_pointer pointer(path);
  return json.contains(pointer) ? json[pointer] : nothing;
}

void Client::initialize(const Json& params) {
  capabilities_ = lookUp(params, "/capabilities");
  handlesCommands = lookUp(params, "/initializationOptions/clientCommands") == true;
  if (lists(capability("/general/positionEncodings"), "utf-8"))
    units = Units::utf8;
}

const Json& Client::capability(const char* pointer) const { return lookUp(capabilities_, pointer); }

Json Client::markup(const char* pointer, const std::vector<editor::Paragraph>& paragraphs) const {
  bool isMarkdown = lists(capability(pointer), "markdown");
  std::string value;
  for (const auto& [text, isCode] : paragraphs) {
    value += value.empty() ? "" : "\n\n";
    value += !isMarkdown ? text
             : isCode    ? "```c\n" + boost::replace_all_copy(text, "```", "` ` `") + "\n```"
                         : escapeMarkdown(text);
  }
  if (capability(pointer).is_null())
    return value;
  return {{"kind", isMarkdown ? "markdown" : "plaintext"}, {"value", value}};
}

std::string Client::uriOf(const std::string& path) const {
  std::lock_guard lock(mutex_);
  if (auto found = uris_.find(path); found != uris_.end())
    return found->second;
  std::string uri = "file://";
  for (unsigned char c : path)
    if (std::isalnum(c) || std::string_view("/-._~").contains(char(c)))
      uri += char(c);
    else
      uri += fmt::format("%{:02X}", c);
  return uri;
}

void Client::rememberUri(const std::string& path, std::optional<std::string> uri) {
  std::lock_guard lock(mutex_);
  if (uri)
    uris_[path] = std::move(*uri);
  else
    uris_.erase(path);
}

const Text& Scene::text(const std::string& file) {
  const std::string& name = file.empty() ? path : file;
  if (auto found = open.find(name); found != open.end())
    return *found->second;
  SharedText& text = read_[name];
  try {
    text = text ? text : std::make_shared<Text>(readText(name));
  } catch (const Error&) {
    text = std::make_shared<Text>("");
  }
  return *text;
}

uint32_t Scene::offset(const Json& position) {
  return text().offsetOf(decode<Position>(position, "the position", UnknownFields::ignore),
                         client.units);
}

editor::Range Scene::offsets(const Json& range) {
  uint32_t begin = offset(lookUp(range, "/start"));
  return {begin, std::max(begin, offset(lookUp(range, "/end")))};
}

Json Scene::position(uint32_t offset, const std::string& file) {
  return encode(text(file).positionOf(offset, client.units));
}

Json Scene::range(editor::Range range, const std::string& file) {
  Json json;
  json["start"] = position(range.begin, file);
  json["end"] = position(range.end, file);
  return json;
}

Json Scene::location(const editor::Place& place) {
  return {{"uri", client.uriOf(place.file.empty() ? path : place.file)},
          {"range", range(place, place.file)}};
}

Json Scene::textEdit(const editor::Label& edit) {
  return {{"range", range(edit, edit.file)}, {"newText", edit.text}};
}

Json Scene::workspaceEdit(const std::vector<editor::Label>& edits) {
  Json changes = Json::object();
  for (const editor::Label& edit : edits)
    changes[client.uriOf(edit.file.empty() ? path : edit.file)].push_back(textEdit(edit));
  return {{"changes", std::move(changes)}};
}

} // namespace clscope::lsp
