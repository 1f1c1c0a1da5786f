#pragma once

#include "protocol/json.h"
#include "protocol/messages/editor.h"
#include "server/workspace/documents.h"

namespace clscope::lsp {

/// Follows a JSON pointer. Null if there is nothing there.
const Json& lookUp(const Json& json, const char* path);

/// What the client can do, and how it names its files.
class Client {
public:
  /// Called once, before anything else.
  void initialize(const Json& params);

  /// Takes a JSON pointer into the client's capabilities. Null if there is nothing there.
  const Json& capability(const char* pointer) const;
  bool supports(const char* pointer) const { return capability(pointer) == true; }
  /// Markdown if the list of formats at the pointer has it.
  Json markup(const char* pointer, const std::vector<editor::Paragraph>& paragraphs) const;

  /// A file that is open keeps the client's own spelling of its URI. Thread-safe.
  std::string uriOf(const std::string& path) const;
  void rememberUri(const std::string& path, std::optional<std::string> uri);

  Units units = Units::utf16;
  /// Whether it runs the commands of code lenses itself.
  bool handlesCommands = false;

private:
  Json capabilities_;
  mutable std::mutex mutex_;
  std::map<std::string, std::string> uris_;
};

/// The files as they were at one moment, for converting between offsets and LSP's positions.
class Scene {
public:
  /// An empty file name means `path`.
  Scene(const Client& client, Documents::Texts open, std::string path)
      : client(client), open(std::move(open)), path(std::move(path)) {}

  /// From disk if it is not open. Empty if it cannot be read.
  const Text& text(const std::string& file = "");
  uint32_t offset(const Json& position);
  editor::Range offsets(const Json& range);
  Json position(uint32_t offset, const std::string& file = "");
  Json range(editor::Range range, const std::string& file = "");
  Json location(const editor::Place& place);
  Json textEdit(const editor::Label& edit);
  Json workspaceEdit(const std::vector<editor::Label>& edits);

  const Client& client;
  Documents::Texts open;
  std::string path;

private:
  Documents::Texts read_;
};

} // namespace clscope::lsp
