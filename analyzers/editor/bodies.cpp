#include "analyzers/editor/bodies.h"

#include <clang/AST/Decl.h>
#include <clang/AST/Stmt.h>
#include <llvm/Support/xxhash.h>

namespace clscope::editor {

using namespace clang;

namespace {

/// The top bit is clear, since DenseMap reserves the largest keys.
uint64_t hashOf(StringRef text) { return llvm::xxh3_64bits(text) >> 1; }

uint64_t mix(uint64_t hash, uint64_t more) { return llvm::hash_combine(hash, more); }

uint64_t hashOf(const Token& token) {
  if (token.isLiteral() && token.getLiteralData())
    return hashOf(StringRef(token.getLiteralData(), token.getLength()));
  const IdentifierInfo* name = token.isAnnotation() ? nullptr : token.getIdentifierInfo();
  return name ? hashOf(name->getName()) : uint64_t(token.getKind());
}

bool staysWithin(const Problem& problem, Range range) {
  auto isOutside = [&](const Label& label) {
    return label.file.empty() && !range.contains(label.begin);
  };
  return range.contains(problem.begin) && llvm::none_of(problem.notes, isOutside) &&
         llvm::none_of(problem.fixes,
                       [&](auto& fix) { return llvm::any_of(fix.edits, isOutside); });
}

} // namespace

class BodySkipper::Directives : public PPCallbacks {
public:
  explicit Directives(BodySkipper& skipper) : skipper_(skipper) {}

  void MacroDefined(const Token& name, const MacroDirective* directive) override {
    const MacroInfo& macro = *directive->getMacroInfo();
    uint64_t hash = llvm::hash_combine(hashOf(name), macro.isFunctionLike(), macro.isVariadic());
    for (const IdentifierInfo* parameter : macro.params())
      hash = mix(hash, hashOf(parameter->getName()));
    for (const Token& token : macro.tokens())
      hash = llvm::hash_combine(hash, hashOf(token), token.hasLeadingSpace());
    affect(hash, skipper_.effects_.macros);
  }
  void MacroUndefined(const Token& name, const MacroDefinition&, const MacroDirective*) override {
    affect(hashOf(name), skipper_.effects_.macros);
  }
  void MacroExpands(const Token& name, const MacroDefinition& macro, SourceRange,
                    const MacroArgs*) override {
    // Such as __LINE__ and __COUNTER__. PragmaDirective sees what _Pragma does.
    if (macro.getMacroInfo()->isBuiltinMacro() && !name.getIdentifierInfo()->isStr("_Pragma"))
      ++skipper_.effects_.others;
  }
  void PragmaDirective(SourceLocation location, PragmaIntroducerKind) override {
    const char* start = skipper_.places_.sources.getCharacterData(location);
    StringRef line(start, std::strcspn(start, "\r\n"));
    if (!line.contains("unroll") && !line.contains(" loop ") && !line.contains("ivdep"))
      affect(hashOf(line), skipper_.effects_.others);
  }
  void LexedFileChanged(FileID, LexedFileChangeReason, SrcMgr::CharacteristicKind, FileID,
                        SourceLocation) override {
    ++skipper_.effects_.others;
  }
  void If(SourceLocation, SourceRange, ConditionValueKind) override { begin(); }
  void Ifdef(SourceLocation, const Token&, const MacroDefinition&) override { begin(); }
  void Ifndef(SourceLocation, const Token&, const MacroDefinition&) override { begin(); }
  void Elif(SourceLocation, SourceRange, ConditionValueKind, SourceLocation) override { touch(); }
  void Else(SourceLocation, SourceLocation) override { touch(); }
  void Endif(SourceLocation, SourceLocation) override {
    touch();
    if (!skipper_.openConditions_.empty())
      skipper_.openConditions_.pop_back();
  }

private:
  void affect(uint64_t hash, uint32_t& count) {
    skipper_.surroundings_ = mix(skipper_.surroundings_, hash);
    ++count;
  }
  void begin() { skipper_.openConditions_.push_back(skipper_.conditions_++); }
  /// Jumping over a part of a conditional that began before the body would unbalance it.
  void touch() {
    const auto& open = skipper_.openConditions_;
    if (skipper_.open_ && (open.empty() || open.back() < skipper_.open_->conditions))
      ++skipper_.effects_.others;
  }

  BodySkipper& skipper_;
};

BodySkipper::BodySkipper(Preprocessor& preprocessor, Places& places, ProblemCollector& collector,
                         BodyCache& cache, std::optional<uint32_t> cursor)
    : preprocessor_(preprocessor), places_(places), collector_(collector), cache_(cache),
      cursor_(cursor) {
  preprocessor.addPPCallbacks(std::make_unique<Directives>(*this));
  cache.parses += !cursor;
}

void BodySkipper::settleLastToken() {
  if (open_) {
    bodyTokens_ = bodyTokens_ * 31 + last_.hash;
    return;
  }
  declaration_ = mix(declaration_, last_.hash);
  mayDeclareTag_ |=
      last_.kind == tok::kw_struct || last_.kind == tok::kw_union || last_.kind == tok::kw_enum;
}

void BodySkipper::onToken(const Token& token) {
  // A bad directive after a body is read before Clang looks for missing returns in that body.
  if (open_ && !open_->followsError && last_.kind == tok::r_brace &&
      preprocessor_.getDiagnostics().hasErrorOccurred()) {
    uint32_t brace = places_.offset(last_.location).value_or(everywhere.end);
    if (llvm::all_of(ArrayRef(collector_.problems).drop_front(open_->firstProblem),
                     [&](const Problem& problem) {
                       return problem.severity != Severity::error || problem.begin > brace;
                     }))
      preprocessor_.getDiagnostics().Reset(/*soft=*/true);
  }
  settleLastToken();
  bool isSkipping = open_ && open_->isSkipped;
  if (open_ && !isSkipping && token.is(tok::identifier))
    names_.insert(token.getIdentifierInfo());
  beforeLast_ = last_;
  last_ = {token.getLocation(), token.getKind(), hashOf(token), effects_};
  last_.openCondition = openConditions_.empty() ? 0 : openConditions_.back() + 1;
}

uint64_t BodySkipper::hashOfNames(const std::vector<uint64_t>& names) const {
  uint64_t hash = 0;
  for (uint64_t name : names)
    hash = hash * 31 + signatures_.lookup(name);
  return hash;
}

bool BodySkipper::shouldSkip(const Decl& function) {
  const SourceManager& sources = places_.sources;
  auto* lexer = static_cast<Lexer*>(preprocessor_.getCurrentLexer());
  auto [file, brace] = sources.getDecomposedLoc(last_.location);
  auto [signatureFile, signature] = sources.getDecomposedExpansionLoc(function.getBeginLoc());
  // In C++ a body's problems can come from templates that are instantiated after it.
  if (places_.language.CPlusPlus || open_ || last_.kind != tok::l_brace || !lexer ||
      lexer->getFileID() != file || lexer->getCurrentBufferOffset() != brace + 1 ||
      signatureFile != file) {
    parsed += !cursor_;
    return cursor_.has_value();
  }
  StringRef text = lexer->getBuffer();
  bool isOwn = places_.isDocument(file);
  bool followsError = preprocessor_.getDiagnostics().hasErrorOccurred();
  uint64_t key =
      llvm::hash_combine(surroundings_, declaration_, hashOf(text.slice(signature, brace)), isOwn,
                         function.isInvalidDecl(), followsError);
  open_ = {&function,    file,
           signature,    brace,
           key,          collector_.problems.size(),
           conditions_,  effects_,
           followsError, cursor_.has_value()};
  names_.clear();
  bodyTokens_ = 0;
  ++bodiesSeen_;

  auto found = cache_.bodies.find(key);
  Body* body = found == cache_.bodies.end() ? nullptr : found->second.get();
  if (!body || hashOf(text.substr(brace, body->length + 1)) != body->textHash ||
      hashOfNames(body->names) != body->namesHash) {
    parsed += !cursor_;
    return open_->isSkipped;
  }
  body->lastUsed = cache_.parses;
  bool holdsCursor = cursor_ && isOwn && Range{brace, brace + body->length}.contains(*cursor_);
  if (!body->hasDirectives && !holdsCursor)
    lexer->seek(brace + body->length, /*IsAtStartOfLine=*/false);
  if (isOwn)
    skipped.push_back({found->second, brace, places_.offset(function.getLocation()).value_or(0)});
  return open_->isSkipped = true;
}

/// Remembers a body that was just parsed, if it can be skipped next time. Returns false if it may
/// have declared something for the rest of the file.
bool BodySkipper::learn(const Open& open, const FunctionDecl& function) {
  const auto* statements = dyn_cast_or_null<CompoundStmt>(function.getBody());
  for (const Decl* local : function.decls())
    if (isa<FunctionDecl>(local) || local->isLocalExternDecl())
      return false;
  if (!statements || beforeLast_.kind != tok::r_brace ||
      statements->getRBracLoc() != beforeLast_.location)
    return false;
  auto [file, close] = places_.sources.getDecomposedLoc(beforeLast_.location);
  if (file != open.file || beforeLast_.effects.others != open.effects.others ||
      beforeLast_.openCondition > open.conditions)
    return true;

  auto body = std::make_shared<Body>();
  bool isOwn = places_.isDocument(file);
  body->hasDirectives = beforeLast_.effects.macros != open.effects.macros;
  for (const Problem& problem : ArrayRef(collector_.problems).drop_front(open.firstProblem)) {
    // The lookahead's problems will be found again.
    if (isOwn && problem.begin > close)
      continue;
    if (!isOwn || problem.cause == Cause::syntax || !staysWithin(problem, {open.signature, close}))
      return true;
    body->problems.push_back(problem);
  }
  body->length = close - open.brace;
  body->textHash = hashOf(places_.sources.getBufferData(file).slice(open.brace, close + 1));
  for (const IdentifierInfo* name : names_)
    body->names.push_back(hashOf(name->getName()));
  body->namesHash = hashOfNames(body->names);
  body->origin = open.brace;
  body->lastUsed = cache_.parses;
  cache_.bodies[open.key] = body;
  if (isOwn)
    learnt_.push_back({body, open.brace});
  return true;
}

void BodySkipper::onTopLevel(DeclGroupRef declarations) {
  const auto* function =
      declarations.isSingleDecl() ? dyn_cast<FunctionDecl>(declarations.getSingleDecl()) : nullptr;
  if (open_ && !open_->isSkipped && (open_->function != function || !learn(*open_, *function)))
    surroundings_ = mix(surroundings_, bodyTokens_);
  bool signatureIsBroken =
      open_ ? open_->followsError : preprocessor_.getDiagnostics().hasErrorOccurred();
  if (function && function->getIdentifier() && !mayDeclareTag_ && !signatureIsBroken) {
    uint64_t& signature = signatures_[hashOf(function->getName())];
    signature = mix(signature, declaration_);
  } else {
    surroundings_ = mix(surroundings_, declaration_);
  }
  open_.reset();
  declaration_ = 0;
  mayDeclareTag_ = false;
  // After any error Clang stops looking for missing returns and the like, in later functions too.
  preprocessor_.getDiagnostics().Reset(/*soft=*/true);
}

void BodySkipper::finish(const Facts& facts) {
  for (const PlacedBody& placed : learnt_)
    placed.body->facts.add(facts, 0, {placed.open + 1, placed.open + placed.body->length});
  // Some slack, since an unclosed brace or comment hides every later body until it is closed.
  size_t room = 3 * (cache_.mostSeen = std::max(cache_.mostSeen, bodiesSeen_)) + 8;
  if (cache_.bodies.size() <= room)
    return;
  std::vector<uint64_t> ages;
  for (const auto& [key, body] : cache_.bodies)
    ages.push_back(body->lastUsed);
  std::ranges::sort(ages, std::greater());
  std::erase_if(cache_.bodies,
                [&](const auto& entry) { return entry.second->lastUsed < ages[room * 2 / 3]; });
}

} // namespace clscope::editor
