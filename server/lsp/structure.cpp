// What describes a whole document: outline, symbols, links, folds, colours, hints and formatting.

#include "server/lsp/server.h"

#include <boost/algorithm/string/find.hpp>

namespace clscope::lsp {
namespace {

using namespace editor;

constexpr size_t maxWorkspaceSymbols = 500;

int symbolKindOf(Kind kind, const Json& knownKinds) {
  // In the order of Kind.
  constexpr int kinds[] = {13, 13, 12, 12, 8, 5, 23, 10, 22, 14, 13, 3, 13, 1, 1, 13};
  int wanted = kinds[int(kind)];
  return wanted <= 18 || knownKinds.is_object() ? wanted : kind == Kind::record ? 5 : 14;
}

void addSymbols(Question& question, const std::vector<OutlineEntry>& entries,
                const std::string& container, Json& list) {
  const Client& client = question.client;
  bool nests = client.supports("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport");
  const Json& knownKinds = client.capability("/textDocument/documentSymbol/symbolKind");
  for (const OutlineEntry& entry : entries) {
    Json symbol{{"name", entry.name}, {"kind", symbolKindOf(entry.kind, knownKinds)}};
    if (nests) {
      symbol["detail"] = (entry.kind == Kind::kernel ? "kernel " : "") + entry.detail;
      symbol["range"] = question.range(entry);
      symbol["selectionRange"] = question.range(entry.selection);
      if (!entry.children.empty())
        addSymbols(question, entry.children, "", symbol["children"]);
    } else {
      symbol["location"] = question.location({entry});
      symbol["containerName"] = container;
    }
    list.push_back(std::move(symbol));
    if (!nests)
      addSymbols(question, entry.children, entry.name, list);
  }
}

Json outline(Question& question) {
  Json list = Json::array();
  addSymbols(question, question.ask<OutlineRequest>(), "", list);
  return list;
}

/// Lower is better: the name itself, a prefix, a part, or its letters in order.
std::optional<int> rankOf(const std::string& name, const std::string& query) {
  auto letter = name.begin();
  for (char wanted : query)
    if (letter =
            std::find_if(letter, name.end(),
                         [&](unsigned char c) { return std::tolower(c) == std::tolower(wanted); });
        letter == name.end())
      return std::nullopt;
    else
      ++letter;
  return name == query ? 0 : name.starts_with(query) ? 1 : boost::ifind_first(name, query) ? 2 : 3;
}

Json workspaceSymbols(Question& question) {
  auto query = decode<std::string>(question.parameter("/query"), "the query");
  auto& surveyor = question.context.get<Surveyor>();
  std::map<std::string, std::shared_ptr<const SurveyedFile>> files;
  std::set<std::string> roots;
  for (const std::string& root : surveyor.roots())
    roots.insert(root);
  for (const auto& [file, text] : question.open)
    if (!file.ends_with(".json")) {
      files[file] = std::make_shared<SurveyedFile>(surveySource(text->bytes()));
      roots.insert(surveyor.rootOf(file));
    }
  for (const std::string& root : roots)
    for (auto survey = surveyor.fresh(root); const std::string& file : survey->kernelSide)
      files.emplace(file, survey->files.at(file));

  std::vector<std::tuple<int, const std::string*, const SurveyedName*>> found;
  for (const auto& [file, surveyed] : files)
    for (const SurveyedName& definition : surveyed->definitions)
      if (auto rank = rankOf(definition.name, query))
        found.emplace_back(*rank, &file, &definition);
  std::ranges::sort(found, {}, [](const auto& match) {
    const auto& [rank, file, definition] = match;
    return std::tie(rank, definition->name, *file);
  });
  found.resize(std::min(found.size(), maxWorkspaceSymbols));
  const Json& knownKinds = question.client.capability("/workspace/symbol/symbolKind");
  Json list = Json::array();
  for (auto [rank, file, definition] : found)
    list.push_back({{"name", definition->name},
                    {"kind", symbolKindOf(definition->kind, knownKinds)},
                    {"location", question.location({*definition, *file})}});
  return list;
}

Json links(Question& question) {
  Json list = Json::array();
  for (const Label& link : question.ask<LinksRequest>())
    list.push_back({{"range", question.range(link)}, {"target", question.client.uriOf(link.text)}});
  return list;
}

Json folds(Question& question) {
  Json list = Json::array();
  auto lineOf = [&](uint32_t offset) {
    return question.text().positionOf(offset, Units::utf8).line;
  };
  for (const Label& fold : question.ask<FoldsRequest>()) {
    uint32_t first = lineOf(fold.begin), closing = fold.text != "comment", last = lineOf(fold.end);
    if (last <= first + closing)
      continue;
    list.push_back({{"startLine", first}, {"endLine", last - closing}});
    if (!fold.text.empty())
      list.back()["kind"] = fold.text;
  }
  return list;
}

Json semanticTokens(Question& question) {
  // Each Kind's place in the legend.
  constexpr uint32_t types[] = {0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 0, 9, 11, 0, 0, 10};
  TokensRequest request;
  request.withWords =
      question.client.capability("/textDocument/semanticTokens/augmentsSyntaxTokens") == false;
  auto tokens = question.ask(request);
  std::vector<uint32_t> data;
  Position previous;
  for (size_t i = 0; i + 3 < tokens.size(); i += 4) {
    Position begin = question.text().positionOf(tokens[i], question.client.units);
    Position end = question.text().positionOf(tokens[i + 1], question.client.units);
    if (end.line != begin.line || Kind(tokens[i + 2]) == Kind::label)
      continue;
    data.insert(data.end(),
                {begin.line - previous.line,
                 begin.character - (begin.line == previous.line ? previous.character : 0),
                 end.character - begin.character, types[tokens[i + 2]], tokens[i + 3]});
    previous = begin;
  }
  Json result;
  result["data"] = data;
  return result;
}

void offerTokens(const Client&, Json& offered) {
  Json legend{{"tokenTypes",
               {"variable", "parameter", "function", "property", "type", "struct", "enum",
                "enumMember", "macro", "namespace", "comment", "keyword"}},
              {"tokenModifiers", namesOf<Modifier>()}};
  offered["semanticTokensProvider"] = {{"legend", legend}, {"full", true}, {"range", true}};
}

Json inlayHints(Question& question) {
  Json list = Json::array();
  for (const Label& hint : question.ask<HintsRequest>())
    list.push_back({{"position", question.position(hint.begin)},
                    {"label", hint.text},
                    {"kind", 2},
                    {"paddingRight", true}});
  return list;
}

Json formatting(Question& question) {
  FormatRequest request;
  if (const Json& size = question.parameter("/options/tabSize"); size.is_number_unsigned())
    request.tabSize = size;
  request.insertSpaces = question.parameter("/options/insertSpaces") != false;
  Json list = Json::array();
  for (const Label& edit : question.ask(request))
    list.push_back(question.textEdit(edit));
  return list;
}

const Feature structureFeatures[] = {
    {"textDocument/documentSymbol", outline, "documentSymbolProvider"},
    {"workspace/symbol", workspaceSymbols, "workspaceSymbolProvider"},
    {"textDocument/documentLink", links,
     [](const Client&, Json& offered) { offered["documentLinkProvider"] = Json::object(); }},
    {"textDocument/foldingRange", folds, "foldingRangeProvider"},
    {"textDocument/semanticTokens/full", semanticTokens, offerTokens},
    {"textDocument/semanticTokens/range", semanticTokens},
    {"textDocument/inlayHint", inlayHints, "inlayHintProvider"},
    {"textDocument/formatting", formatting, "documentFormattingProvider"},
    {"textDocument/rangeFormatting", formatting, "documentRangeFormattingProvider"}};

} // namespace
} // namespace clscope::lsp
