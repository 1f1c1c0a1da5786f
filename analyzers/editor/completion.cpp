#include "analyzers/editor/completion.h"

#include "analyzers/editor/lexing.h"
#include "analyzers/editor/reference.h"
#include "analyzers/frontend/fpga.h"

#include <clang/Sema/CodeCompleteConsumer.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Regex.h>

#include <filesystem>

namespace clscope::editor {
namespace {

using namespace clang;
using Sort = Builtin::Sort;

/// Lower is better: it is what a user is most likely to mean.
enum class Tier { local, file, builtin, header, rare };

/// 0 for a prefix, 1 ignoring case, and 2 for letters in order from the start of some word.
std::optional<int> matchOf(StringRef name, StringRef typed) {
  if (name.starts_with_insensitive(typed))
    return !name.starts_with(typed);
  size_t at = 0;
  while (at < name.size() && (llvm::toLower(name[at]) != llvm::toLower(typed[0]) ||
                              (at > 0 && name[at - 1] != '_' && !llvm::isUpper(name[at]))))
    ++at;
  for (char letter : typed)
    if (at = name.find_insensitive(letter, at); at++ == StringRef::npos)
      return std::nullopt;
  return 2;
}

/// Gathers what matches, and describes only the best.
class Candidates {
public:
  explicit Candidates(std::function<std::optional<int>(StringRef)> match)
      : match_(std::move(match)) {}

  /// The first to offer a name keeps it, so inner scopes go first.
  void offer(StringRef name, Tier tier, std::function<Completion()> describe) {
    if (auto match = match_(name); match && names_.insert(name).second)
      found_.push_back({*match, tier, name.size(), found_.size(), std::move(describe)});
  }
  bool wants(StringRef name) const { return match_(name).has_value(); }

  void offer(const SharedSymbol& symbol, Tier tier) {
    offer(symbol->name, symbol->name.starts_with("__") ? Tier::rare : tier, [symbol] {
      bool isShort = symbol->kind == Kind::macro && symbol->type.size() < 40;
      return Completion{symbol->name, symbol->kind,
                        symbol->kind == Kind::macro ? (isShort ? symbol->type : "")
                        : symbol->parameters        ? symbol->code
                                                    : symbol->type,
                        "", symbol->parameters};
    });
  }

  void offer(const Builtin& builtin, bool isAvailable = true) {
    bool isRare = builtin.isVariation || !isAvailable;
    offer(builtin.name, isRare ? Tier::rare : Tier::builtin, [&builtin] {
      Completion item{builtin.name, builtin.sort == Sort::function   ? Kind::function
                                    : builtin.sort == Sort::type     ? Kind::type
                                    : builtin.sort == Sort::constant ? Kind::enumerator
                                                                     : Kind::keyword};
      if (builtin.summary != "As in C.")
        item.documentation = builtin.documentation();
      if (StringRef form = builtin.forms[0]; form.contains('(')) {
        item.detail = form;
        item.parameters.emplace();
        for (StringRef name : builtin.parameterNames(parametersIn(form).size()))
          item.parameters->emplace_back(name);
        if (form.contains("..."))
          item.parameters = {"..."};
      }
      return item;
    });
  }

  void offerAll(Sort sort) {
    for (const Builtin& builtin : builtins())
      if (builtin.sort == sort)
        offer(builtin);
  }
  void offerWords(std::initializer_list<StringRef> words) {
    for (StringRef word : words)
      offer(word, Tier::builtin, [word] { return Completion{word.str()}; });
  }

  Completions best(Range replaced, size_t limit) {
    // Within a tier, the order of the reference or of the declarations; a shorter variation first.
    std::ranges::sort(found_, {}, [](const Found& found) {
      return std::tuple(found.match, found.tier, found.tier == Tier::rare ? found.length : 0,
                        found.order);
    });
    Completions completions{replaced, {}, found_.size() > limit};
    for (const Found& found : ArrayRef(found_).take_front(limit))
      completions.items.push_back(found.describe());
    return completions;
  }

private:
  struct Found {
    int match;
    Tier tier;
    size_t length, order;
    std::function<Completion()> describe;
  };
  std::function<std::optional<int>(StringRef)> match_;
  std::vector<Found> found_;
  llvm::StringSet<> names_;
};

void offerSwizzles(const VectorType& vector, StringRef typed, const ASTContext& context,
                   Candidates& candidates) {
  unsigned width = vector.getNumElements();
  std::string scalar = spell(vector.getElementType(), context);
  if (StringRef name = scalar; name.consume_front("unsigned "))
    scalar = "u" + name.str();
  auto offer = [&](const std::string& name, size_t count) {
    if (count <= 4 || count == 8 || count == 16)
      candidates.offer(name, Tier::local, [=] {
        return Completion{name, Kind::field, scalar + (count > 1 ? std::to_string(count) : "")};
      });
  };
  auto offerFamily = [&](const std::string& lead, StringRef letters) {
    letters = letters.take_front(width);
    for (char letter : letters)
      offer(lead + letter, 1);
    for (size_t count = 2; count <= letters.size(); ++count)
      offer(lead + letters.take_front(count).str(), count);
    if (StringRef chosen = typed; chosen.consume_front(lead) && !chosen.empty() &&
                                  chosen.find_first_not_of(letters) == StringRef::npos) {
      offer(typed.str(), chosen.size());
      for (char letter : letters)
        offer(typed.str() + letter, chosen.size() + 1);
    }
  };
  if (width <= 4)
    offerFamily("", "xyzw");
  for (const char* half : {"lo", "hi", "even", "odd"})
    offer(half, (width + 1) / 2);
  offerFamily("s", "0123456789abcdef");
  if (width <= 4 && context.getLangOpts().getOpenCLCompatibleVersion() >= 300)
    offerFamily("", "rgba");
}

/// The words of the language and what the preamble declares. Clang would be slow to list those.
void offerGlobals(const Unit& unit, bool isVersion2, bool isFpga, Candidates& candidates) {
  for (const SharedSymbol& symbol : unit.globals())
    if (!symbol->isBuiltin() && symbol->kind != Kind::record && symbol->kind != Kind::enumeration)
      candidates.offer(symbol, Tier::header);
  for (const Builtin& builtin : builtins())
    if (isFpga && (builtin.sort == Sort::contextual || builtin.needs == "cl_intel_channels"))
      candidates.offer(builtin);
    else if (builtin.sort <= Sort::constant)
      candidates.offer(builtin, !builtin.needs.starts_with("cl_") &&
                                    (isVersion2 || !builtin.needs.contains("2.0")));
  for (const SharedSymbol& symbol : unit.globals())
    if (symbol->isBuiltin() && !symbol->name.starts_with("_"))
      candidates.offer(symbol, Tier::rare);
}

class Gatherer : public CodeCompleteConsumer {
public:
  Gatherer(const Unit& unit, StringRef typed, std::function<Symbols&()> symbols,
           Candidates& candidates)
      : CodeCompleteConsumer(options()), unit_(unit), typed_(typed), symbols_(std::move(symbols)),
        candidates_(candidates), info_(std::make_shared<GlobalCodeCompletionAllocator>()) {}

  void ProcessCodeCompleteResults(Sema& sema, CodeCompletionContext context,
                                  CodeCompletionResult* results, unsigned count) override {
    using enum CodeCompletionContext::Kind;
    auto kind = context.getKind();
    bool isMember = kind == CCC_DotMemberAccess || kind == CCC_ArrowMemberAccess;
    bool isTag = kind == CCC_EnumTag || kind == CCC_UnionTag || kind == CCC_ClassOrStructTag;
    if (kind == CCC_NaturalLanguage)
      return;
    if (kind == CCC_Attribute)
      return candidates_.offerAll(Sort::attribute);
    if (kind == CCC_NewName || kind == CCC_SymbolOrNewName || kind == CCC_TypeQualifiers)
      return candidates_.offerWords({"const", "restrict", "volatile"});
    if (QualType base = context.getBaseType(); isMember && !base.isNull())
      if (const auto* vector = base->getAs<VectorType>())
        offerSwizzles(*vector, typed_, sema.getASTContext(), candidates_);

    // Clang leaves methods out, taking their generic address space for a mismatch.
    if (QualType base = context.getBaseType(); isMember && !base.isNull())
      if (const auto* record = base->getAsCXXRecordDecl(); record && record->hasDefinition())
        for (const CXXMethodDecl* method : record->methods())
          offer(CodeCompletionResult(method, 0), sema.getPreprocessor(), true);
    for (const CodeCompletionResult& result : ArrayRef(results, count))
      offer(result, sema.getPreprocessor(), isMember);
    if (isTag) {
      for (const SharedSymbol& symbol : unit_.globals())
        if (symbol->kind == (kind == CCC_EnumTag ? Kind::enumeration : Kind::record))
          candidates_.offer(symbol, Tier::header);
    } else if (!isMember && !context.getCXXScopeSpecifier()) {
      offerGlobals(unit_, sema.getLangOpts().getOpenCLCompatibleVersion() >= 200,
                   readsFpgaDialect(sema.getPreprocessor()), candidates_);
    }
  }
  CodeCompletionAllocator& getAllocator() override { return info_.getAllocator(); }
  CodeCompletionTUInfo& getCodeCompletionTUInfo() override { return info_; }

private:
  static CodeCompleteOptions options() {
    CodeCompleteOptions chosen;
    chosen.IncludeMacros = true;
    chosen.LoadExternal = false;
    return chosen;
  }

  void offer(const CodeCompletionResult& result, Preprocessor& preprocessor, bool isMember) {
    SharedSymbol symbol;
    if (result.Kind == CodeCompletionResult::RK_Declaration && !result.Hidden) {
      const IdentifierInfo* name = result.Declaration->getIdentifier();
      if (name && candidates_.wants(name->getName()) &&
          !(isa<FunctionDecl>(result.Declaration) && result.Declaration->isImplicit()))
        symbol = symbols_().of(*result.Declaration);
    } else if (result.Kind == CodeCompletionResult::RK_Macro) {
      const MacroInfo* macro = preprocessor.getMacroInfo(result.Macro);
      if (macro && candidates_.wants(result.Macro->getName()))
        symbol = symbols_().of(result.Macro->getName(), *macro);
    } else if (result.Kind == CodeCompletionResult::RK_Keyword &&
               preprocessor.getLangOpts().CPlusPlus && !findBuiltin(result.Keyword)) {
      candidates_.offerWords({result.Keyword});
    }
    if (symbol && symbol->declaration)
      candidates_.offer(symbol, symbol->isLocal || isMember         ? Tier::local
                                : symbol->declaration->file.empty() ? Tier::file
                                                                    : Tier::header);
  }

  const Unit& unit_;
  StringRef typed_;
  std::function<Symbols&()> symbols_;
  Candidates& candidates_;
  CodeCompletionTUInfo info_;
};

void offerInScope(Unit& unit, uint32_t offset, StringRef typed, Candidates& candidates) {
  unit.complete(offset, [&](std::function<Symbols&()> symbols) {
    return new Gatherer(unit, typed, std::move(symbols), candidates);
  });
}

Completions completeInclude(const Unit& unit, StringRef written, uint32_t offset) {
  namespace fs = std::filesystem;
  StringRef typed = written.substr(written.rfind('/') + 1);
  Candidates candidates([&](StringRef name) { return matchOf(name, typed); });
  std::vector<std::string> folders = unit.options().includes;
  folders.insert(folders.begin(), fs::path(unit.path()).parent_path());
  std::error_code ignored;
  for (fs::path folder : folders)
    for (fs::directory_iterator entry(folder / written.drop_back(typed.size()).str(), ignored);
         entry != fs::directory_iterator(); entry.increment(ignored)) {
      bool isFolder = entry->is_directory(ignored);
      std::string name = entry->path().filename().string() + (isFolder ? "/" : "");
      std::string extension = entry->path().extension();
      if (!name.starts_with('.') && entry->path() != unit.path() &&
          (isFolder || extension.starts_with(".h") || extension.starts_with(".cl") ||
           extension == ".inc"))
        candidates.offer(name, isFolder ? Tier::header : Tier::file,
                         [=] { return Completion{name, isFolder ? Kind::folder : Kind::file}; });
    }
  return candidates.best({uint32_t(offset - typed.size()), offset}, 500);
}

/// `line` is what precedes the word.
void offerInDirective(Unit& unit, StringRef line, Candidates& candidates) {
  if (line.empty()) {
    candidates.offerAll(Sort::directive);
    candidates.offerWords({"if", "else"});
  } else if (line == "pragma") {
    candidates.offerWords({"OPENCL", "unroll", "once"});
    candidates.offerAll(Sort::loopHint);
  } else if (line.starts_with("pragma")) {
    if (line.ends_with("OPENCL"))
      candidates.offerWords({"EXTENSION", "FP_CONTRACT"});
    else if (line.ends_with("EXTENSION"))
      candidates.offerAll(Sort::extension);
    else if (line.ends_with(":"))
      candidates.offerWords({"enable", "disable"});
  } else if (line != "define") {
    bool isBody = line.starts_with("define");
    for (const Occurrence& occurrence : unit.facts().occurrences)
      if (occurrence.declares && !occurrence.symbol->isLocal &&
          (isBody || occurrence.symbol->kind == Kind::macro))
        candidates.offer(occurrence.symbol, Tier::file);
    if (isBody)
      return offerGlobals(unit, true, false, candidates);
    candidates.offerWords({"defined"});
    for (const SharedSymbol& symbol : unit.globals())
      if (symbol->kind == Kind::macro)
        candidates.offer(symbol, symbol->isBuiltin() ? Tier::rare : Tier::header);
  }
}

} // namespace

Completions complete(Unit& unit, uint32_t offset) {
  StringRef text = unit.text();
  Range word{wordAround(text, offset).begin, offset};
  StringRef typed = text.slice(word.begin, word.end);
  StringRef line = text.slice(lineAround(text, offset).begin, offset);
  Candidates candidates([&](StringRef name) { return matchOf(name, typed); });
  static const llvm::Regex number("(^|[^[:alnum:]_])[0-9][[:alnum:].]*$");
  static const llvm::Regex attribute("__attribute__ *[(] *[(]([^()]|[(][^()]*[)])*$");
  if (line.consume_front("#")) {
    line = line.ltrim();
    if (size_t quote = line.find_first_of("\"<"); line.starts_with("include") && quote != line.npos)
      return line.find_first_of("\">", quote + 1) == line.npos
                 ? completeInclude(unit, line.substr(quote + 1), offset)
                 : Completions{word};
    offerInDirective(unit, line.drop_back(typed.size()).trim(), candidates);
  } else if (attribute.match(line)) {
    candidates.offerAll(Sort::attribute);
  } else if (!number.match(line)) {
    offerInScope(unit, word.begin, typed, candidates);
  }
  // With nothing typed, the list is one to browse, and has room for all the common builtins.
  return candidates.best(word, typed.empty() ? 600 : 100);
}

std::vector<std::string> respell(Unit& unit, Range name) {
  StringRef wrong = unit.text().slice(name.begin, name.end);
  Candidates candidates([&](StringRef candidate) -> std::optional<int> {
    unsigned allowed = std::min<unsigned>((wrong.size() + 2) / 3, 3);
    unsigned distance = wrong.edit_distance_insensitive(candidate, true, allowed);
    return candidate != wrong && distance <= allowed ? std::optional(distance) : std::nullopt;
  });
  offerInScope(unit, name.begin, "", candidates);
  std::vector<std::string> names;
  for (const Completion& item : candidates.best(name, 3).items)
    names.push_back(item.name);
  return names;
}

} // namespace clscope::editor
