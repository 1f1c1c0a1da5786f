#include "analyzers/editor/navigation.h"

#include "analyzers/editor/lexing.h"
#include "analyzers/editor/reference.h"

#include <fmt/format.h>

namespace clscope::editor {
namespace {

using llvm::StringRef;

struct Found {
  Range word;
  SharedSymbol symbol;
  const Occurrence* occurrence = nullptr;
};

/// The function, or the macro's definition, that the offset is in.
Range scopeAt(Unit& unit, uint32_t offset) {
  for (const OutlineEntry& entry : unit.facts().outline)
    if (entry.contains(offset))
      return entry;
  return {offset, offset};
}

bool isInCode(Unit& unit, Range word) {
  bool found = false;
  Range scope = scopeAt(unit, word.begin);
  lex(unit.text(), scope.begin == scope.end ? 0 : scope.begin, [&](const Lexeme& token) {
    found = token.begin == word.begin && token.kind == clang::tok::raw_identifier;
    return token.end <= word.begin;
  });
  return found;
}

/// Where Clang resolved nothing, as in a macro's body, goes by the name.
std::optional<Found> find(Unit& unit, uint32_t offset) {
  Range word = wordAround(unit.text(), offset);
  if (word.begin == word.end)
    return std::nullopt;
  const auto& occurrences = unit.facts().occurrences;
  auto here = std::ranges::equal_range(occurrences, word, {}, [](Range range) { return range; });
  // A macro that expands to its own name is still what was written.
  auto best = std::ranges::max_element(here, {}, [](const Occurrence& occurrence) {
    return occurrence.symbol->kind == Kind::macro;
  });
  if (best != here.end())
    return Found{word, best->symbol, &*best};
  if (!isInCode(unit, word))
    return std::nullopt;
  StringRef name = unit.text().slice(word.begin, word.end);
  Range scope = scopeAt(unit, offset);
  for (const Occurrence& occurrence : occurrences)
    if (scope.contains(occurrence.begin) && occurrence.symbol->name == name)
      return Found{word, occurrence.symbol};
  auto named = symbolsNamed(unit, name);
  return Found{word, named.empty() ? nullptr : named[0]};
}

std::optional<Place> placeOf(Unit& unit, const Symbol& symbol, bool wantsDefinition,
                             uint32_t before = everywhere.end) {
  const auto& stored = wantsDefinition ? symbol.definition : symbol.declaration;
  if (stored && !stored->file.empty())
    return stored;
  std::optional<Place> place;
  // A macro may be defined many times; the last definition before the use is the one in force.
  for (const Occurrence& occurrence : unit.facts().occurrences)
    if (occurrence.symbol->id == symbol.id &&
        (wantsDefinition ? occurrence.defines : occurrence.declares) &&
        (!place || (symbol.kind == Kind::macro && occurrence.begin <= before)))
      place = Place{occurrence};
  return place;
}

bool followsMemberAccess(StringRef text, uint32_t offset) {
  StringRef before = text.take_front(offset).rtrim();
  return before.ends_with(".") || before.ends_with("->");
}

std::optional<std::string> clashOf(Unit& unit, const Target& target, const std::string& name,
                                   const std::vector<Use>& uses) {
  bool mayHideFunction = target.isLocal || target.kind == Kind::field;
  if (const Builtin* builtin = findBuiltin(name);
      builtin && builtin->sort <= Builtin::Sort::constant &&
      (builtin->sort != Builtin::Sort::function || !mayHideFunction))
    return fmt::format("'{}' is a word of OpenCL C", name);
  for (const SharedSymbol& symbol : symbolsNamed(unit, name))
    if (symbol->kind == Kind::macro || (!target.isLocal && target.kind != Kind::field))
      return fmt::format("'{}' is already declared", name);
  // Wherever both names appear in one function or record, one could capture the other.
  for (const Occurrence& other : unit.facts().occurrences) {
    if (other.symbol->name != name || other.symbol->id == target.id ||
        (target.kind != Kind::macro &&
         (other.symbol->kind == Kind::field) != (target.kind == Kind::field)) ||
        (other.symbol->kind == Kind::field && target.kind == Kind::field && !other.declares))
      continue;
    Range scope = scopeAt(unit, other.begin);
    if (target.kind == Kind::macro ||
        llvm::any_of(uses, [&](const Use& use) { return scope.contains(use.begin); }))
      return fmt::format("'{}' is already used where '{}' is", name, target.name);
  }
  return std::nullopt;
}

} // namespace

std::vector<SharedSymbol> symbolsNamed(Unit& unit, StringRef name) {
  std::vector<SharedSymbol> found;
  auto consider = [&](const SharedSymbol& symbol) {
    if (symbol->name == name && !symbol->isLocal &&
        llvm::none_of(found, [&](const SharedSymbol& other) { return other->id == symbol->id; }))
      found.push_back(symbol);
  };
  for (const Occurrence& occurrence : unit.facts().occurrences)
    if (occurrence.declares || occurrence.symbol->parameters)
      consider(occurrence.symbol);
  llvm::for_each(unit.globals(), consider);
  std::erase_if(found, [](const SharedSymbol& symbol) { return symbol->kind == Kind::field; });
  return found;
}

std::string documentationOf(Unit& unit, const Symbol& symbol) {
  for (bool atDefinition : {false, true}) {
    auto place = placeOf(unit, symbol, atDefinition);
    if (!place || symbol.kind == Kind::parameter)
      continue;
    std::string comment;
    if (place->file.empty())
      comment = commentOn(unit.text(), place->begin);
    else if (auto buffer = unit.files().getBufferForFile(place->file))
      comment = commentOn((*buffer)->getBuffer(), place->begin);
    if (!comment.empty())
      return comment;
  }
  return "";
}

std::optional<Hover> hover(Unit& unit, uint32_t offset) {
  for (const Label& link : unit.facts().links)
    if (link.contains(offset))
      return Hover{link, {{link.text, true}}};
  auto found = find(unit, offset);
  if (!found)
    return std::nullopt;
  Hover shown{found->word};
  auto add = [&](std::string text, bool isCode = false) {
    if (!text.empty())
      shown.paragraphs.push_back({std::move(text), isCode});
  };
  const Symbol* symbol = found->symbol.get();
  const Builtin* builtin = findBuiltin(unit.text().slice(shown.begin, shown.end));
  if ((symbol && (!symbol->isBuiltin() || symbol->kind == Kind::field)) ||
      (builtin && builtin->summary == "As in C."))
    builtin = nullptr;

  if (builtin && builtin->sort == Builtin::Sort::function) {
    add(llvm::join(builtin->forms, "\n"), true);
    add(builtin->documentation());
    if (found->occurrence && symbol->kind == Kind::function) {
      add("This call:");
      add(symbol->code, true);
    }
    return shown;
  }
  if (!symbol && !builtin)
    return std::nullopt;
  add(symbol ? symbol->code : builtin->forms[0], true);
  add(builtin ? builtin->documentation() : documentationOf(unit, *symbol));
  if (!symbol)
    return shown;
  add(symbol->measures);
  // A body with no names in it expands to itself.
  bool isPlain = true;
  if (symbol->kind == Kind::macro)
    lex(symbol->type, 0,
        [&](const Lexeme& token) { return isPlain = token.kind != clang::tok::raw_identifier; });
  if (!isPlain && found->occurrence && !found->occurrence->declares)
    if (std::string expansion = unit.expansionAt(shown.begin);
        !expansion.empty() && expansion != symbol->type) {
      add("Expands to:");
      add(expansion, true);
    }
  return shown;
}

std::optional<Target> targetAt(Unit& unit, uint32_t offset) {
  for (const Label& link : unit.facts().links)
    if (link.contains(offset))
      return Target{link, link.text, 0, Kind::file, false, false, Place{{}, link.text}};
  auto found = find(unit, offset);
  if (!found)
    return std::nullopt;
  Target target{found->word, unit.text().slice(found->word.begin, found->word.end).str()};
  target.isBuiltin = findBuiltin(target.name);
  if (const SharedSymbol& symbol = found->symbol) {
    target.id = symbol->id;
    target.kind = symbol->kind;
    target.isLocal = symbol->isLocal;
    target.isBuiltin = symbol->isBuiltin();
    target.declaration = placeOf(unit, *symbol, false, offset);
    target.definition = placeOf(unit, *symbol, true, offset);
  }
  target.scope = target.isLocal ? scopeAt(unit, offset) : everywhere;
  target.dependencies = unit.checked().dependencies;
  return target;
}

Uses usesOf(Unit& unit, const Target& target, const std::optional<std::string>& newName) {
  const Facts& facts = unit.facts();
  Uses found;
  std::set<uint32_t> resolved;
  for (const Occurrence& occurrence : facts.occurrences) {
    if (occurrence.symbol->name != target.name)
      continue;
    bool isNew = occurrence.begin == occurrence.end || resolved.insert(occurrence.begin).second;
    if (occurrence.symbol->id == target.id &&
        (isNew || found.uses.empty() || found.uses.back().begin != occurrence.begin))
      found.uses.push_back(occurrence);
  }

  // A name in a file that neither declares the target nor can see it is another thing.
  const auto& dependencies = unit.checked().dependencies;
  bool canSee = !found.uses.empty() || llvm::is_contained(target.dependencies, unit.path()) ||
                (target.declaration && llvm::is_contained(dependencies, target.declaration->file));
  std::vector<Range> unresolved = facts.mentions;
  llvm::append_range(unresolved, facts.inactive);
  for (const Problem& problem : unit.checked().problems)
    if (problem.severity == Severity::error)
      unresolved.push_back(lineAround(unit.text(), problem.begin));
  for (Range range : canSee ? unresolved : std::vector<Range>())
    lex(unit.text(), range.begin, [&](const Lexeme& token) {
      if (token.end <= range.end && token.text == target.name &&
          target.scope.contains(token.begin) &&
          (target.kind == Kind::macro ||
           followsMemberAccess(unit.text(), token.begin) == (target.kind == Kind::field)) &&
          resolved.insert(token.begin).second)
        found.uses.push_back({token});
      return token.end < range.end;
    });
  found.isInMacroBody = llvm::any_of(
      found.uses, [&](Range use) { return std::ranges::binary_search(facts.mentions, use); });
  std::ranges::sort(found.uses, {}, &Range::begin);
  if (newName && !found.uses.empty())
    found.clash = clashOf(unit, target, *newName, found.uses);
  return found;
}

std::vector<uint32_t> tokensOf(Unit& unit, Range within, bool withWords) {
  struct Coloured : Range {
    /// Of tokens that overlap, the lowest stays.
    int rank;
    Kind kind;
    uint32_t modifiers;
  };
  std::vector<Coloured> all;
  StringRef text = unit.text();
  for (Range inactive : unit.facts().inactive) {
    // The lines of the directives at each end are active.
    uint32_t last = lineAround(text, inactive.end).begin;
    for (Range line = lineAround(text, inactive.begin);
         line.end < last && (line = lineAround(text, line.end + 1)).begin < last;)
      all.push_back({line, 0, Kind::inactive, 0});
  }
  for (const Occurrence& occurrence : unit.facts().occurrences) {
    const Symbol& symbol = *occurrence.symbol;
    all.push_back({occurrence, symbol.kind == Kind::macro ? 1 : 2, symbol.kind,
                   symbol.modifiers | (occurrence.declares ? bitOf(Modifier::declaration) : 0) |
                       (occurrence.writes ? bitOf(Modifier::modification) : 0)});
  }
  if (withWords)
    lex(text, 0, [&](const Lexeme& token) {
      const Builtin* word = findBuiltin(token.text);
      if (word && word->sort == Builtin::Sort::type)
        all.push_back({token, 3, Kind::type, bitOf(Modifier::defaultLibrary)});
      else if (word && word->sort == Builtin::Sort::keyword &&
               text[lineAround(text, token.begin).begin] != '#')
        all.push_back({token, 3, Kind::keyword, 0});
      return true;
    });
  std::ranges::sort(all, {}, [](const Coloured& token) {
    return std::tuple(token.begin, token.rank, token.kind, token.modifiers);
  });

  std::vector<uint32_t> tokens;
  for (uint32_t reached = 0; const Coloured& token : all)
    if (token.begin < token.end && token.begin >= reached && token.end > within.begin &&
        token.begin < within.end) {
      tokens.insert(tokens.end(), {token.begin, token.end, uint32_t(token.kind), token.modifiers});
      reached = token.end;
    }
  return tokens;
}

} // namespace clscope::editor
