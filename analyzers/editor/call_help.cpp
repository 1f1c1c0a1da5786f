#include "analyzers/editor/completion.h"

#include "analyzers/editor/lexing.h"
#include "analyzers/editor/navigation.h"
#include "analyzers/editor/reference.h"

namespace clscope::editor {

using namespace clang;

std::optional<CallHelp> callHelp(Unit& unit, uint32_t offset) {
  struct Bracket {
    StringRef callee;
    uint32_t commas = 0;
  };
  std::vector<Bracket> open;
  Lexeme previous;
  const auto& outline = unit.facts().outline;
  auto entry = std::ranges::upper_bound(outline, offset, {}, &Range::begin);
  uint32_t from = entry == outline.begin() ? 0 : std::prev(entry)->begin;
  lex(unit.text(), from, [&](const Lexeme& token) {
    if (token.begin >= offset)
      return false;
    if (token.kind == tok::l_paren || token.kind == tok::l_square || token.kind == tok::l_brace)
      open.push_back({token.kind == tok::l_paren ? previous.text : ""});
    else if (token.kind == tok::semi)
      open.clear();
    else if (!open.empty() && token.kind == tok::comma)
      ++open.back().commas;
    else if (!open.empty() && StringRef(")]}").contains(token.text))
      open.pop_back();
    previous = token;
    return true;
  });

  for (const Bracket& call : llvm::reverse(open)) {
    CallHelp help{.argument = call.commas};
    for (const SharedSymbol& symbol : symbolsNamed(unit, call.callee))
      if (symbol->parameters && !symbol->isBuiltin()) {
        StringRef label = symbol->code;
        help.overloads.push_back(
            {(symbol->kind == Kind::macro ? label.slice(8, label.find(')') + 1) : label).str()});
        help.documentation = documentationOf(unit, *symbol);
      }
    const Builtin* builtin = findBuiltin(call.callee);
    if (help.overloads.empty() && builtin && builtin->forms[0].ends_with(')')) {
      for (const std::string& form : builtin->forms)
        help.overloads.push_back({form});
      help.documentation = builtin->documentation();
    }
    if (help.overloads.empty())
      continue;
    for (Overload& overload : help.overloads)
      overload.parameters = parametersIn(overload.label);
    while (help.overload + 1 < help.overloads.size() &&
           help.overloads[help.overload].parameters.size() <= help.argument)
      ++help.overload;
    return help;
  }
  return std::nullopt;
}

} // namespace clscope::editor
