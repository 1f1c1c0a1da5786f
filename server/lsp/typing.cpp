// Completion, signature help and hover.

#include "server/lsp/server.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

namespace clscope::lsp {
namespace {

using namespace editor;

int completionKindOf(Kind kind, const Client& client) {
  // In the order of Kind.
  constexpr int kinds[] = {6, 6, 3, 3, 5, 7, 22, 13, 20, 21, 1, 9, 14, 17, 19, 1};
  int wanted = kinds[int(kind)];
  if (wanted <= 18 || client.capability("/textDocument/completion/completionItemKind").is_object())
    return wanted;
  return kind == Kind::record ? 7 : kind == Kind::folder ? 17 : 12;
}

std::string snippetOf(const Completion& item) {
  std::string snippet = item.name + "(";
  for (int number = 0; std::string parameter : *item.parameters) {
    for (const char* special : {"\\", "$", "}"})
      boost::replace_all(parameter, special, std::string("\\") + special);
    ++number;
    snippet += fmt::format("{}${{{}:{}}}", number > 1 ? ", " : "", number, parameter);
  }
  return snippet + ")";
}

/// Characters such as '>' and '/' open a list only in `->` and in the name of a header.
bool isIdleTrigger(Question& question) {
  if (question.parameter("/context/triggerKind") != 2)
    return false;
  std::string_view before = question.text().bytes();
  before = before.substr(0, question.selection().begin);
  std::string_view line = before.substr(before.rfind('\n') + 1);
  return !line.ends_with('.') && !line.ends_with("->") && !line.ends_with('#') &&
         (!line.contains('#') || !line.contains("include"));
}

Json complete(Question& question) {
  auto found = isIdleTrigger(question) ? Completions() : question.ask<CompleteRequest>();
  const Client& client = question.client;
  bool wantsCalls = client.supports("/textDocument/completion/completionItem/snippetSupport") &&
                    question.text().bytes()[question.text().endOfWord(found.begin)] != '(';
  Json list{{"isIncomplete", found.incomplete}, {"items", Json::array()}};
  Json range = question.range(found);
  for (const Completion& item : found.items) {
    Json& entry = list["items"].emplace_back();
    entry["label"] = item.name;
    entry["kind"] = completionKindOf(item.kind, client);
    entry["sortText"] = fmt::format("{:04}", list["items"].size());
    if (!item.detail.empty())
      entry["detail"] = item.detail;
    if (!item.documentation.empty())
      entry["documentation"] = client.markup(
          "/textDocument/completion/completionItem/documentationFormat", {{item.documentation}});
    if (wantsCalls && item.parameters) {
      entry["insertText"] = snippetOf(item);
      entry["insertTextFormat"] = 2;
    } else if (item.kind == Kind::file || item.kind == Kind::folder) {
      // Elsewhere the client's own idea of the word is right.
      entry["textEdit"] = {{"range", range}, {"newText", item.name}};
    }
  }
  return list;
}

const Feature completion("textDocument/completion", complete, [](const Client&, Json& offered) {
  offered["completionProvider"]["triggerCharacters"] = {".", ">", "#", "\"", "<", "/"};
});

Json helpWithCall(Question& question) {
  auto help = question.ask<CallHelpRequest>();
  if (!help)
    return nullptr;
  const Client& client = question.client;
  bool takesOffsets = client.supports(
      "/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport");
  Json result{{"activeSignature", help->overload}, {"activeParameter", help->argument}};
  for (const auto& [label, parameters] : help->overloads) {
    Json signature{{"label", label}, {"parameters", Json::array()}};
    Text text(label);
    auto column = [&](uint32_t offset) { return text.positionOf(offset, client.units).character; };
    for (auto [begin, end] : parameters)
      signature["parameters"].emplace_back()["label"] =
          takesOffsets ? Json{column(begin), column(end)} : Json(label.substr(begin, end - begin));
    if (!help->documentation.empty())
      signature["documentation"] =
          client.markup("/textDocument/signatureHelp/signatureInformation/documentationFormat",
                        {{help->documentation}});
    result["signatures"].push_back(std::move(signature));
  }
  return result;
}

const Feature
    signatureHelp("textDocument/signatureHelp", helpWithCall, [](const Client&, Json& offered) {
      offered["signatureHelpProvider"] = {{"triggerCharacters", Json::array({"(", ","})},
                                          {"retriggerCharacters", {")"}}};
    });

Json hoverOn(Question& question) {
  auto shown = question.ask<HoverRequest>();
  if (!shown)
    return nullptr;
  Json contents = question.client.markup("/textDocument/hover/contentFormat", shown->paragraphs);
  if (contents.is_string())
    contents = {{"kind", "plaintext"}, {"value", contents}};
  return {{"contents", contents}, {"range", question.range(*shown)}};
}

const Feature hover("textDocument/hover", hoverOn, "hoverProvider");

} // namespace
} // namespace clscope::lsp
