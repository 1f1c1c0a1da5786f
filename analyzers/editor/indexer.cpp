#include "analyzers/editor/indexer.h"

#include "analyzers/editor/reference.h"
#include "analyzers/frontend/diagnostics.h"

#include <clang/AST/RecursiveASTVisitor.h>

namespace clscope::editor {
namespace {

using namespace clang;

class DirectiveIndexer : public PPCallbacks {
public:
  DirectiveIndexer(Places& places, Symbols& symbols, Facts& facts)
      : places_(places), symbols_(symbols), facts_(facts) {}

  void MacroDefined(const Token& name, const MacroDirective* directive) override {
    const MacroInfo& macro = *directive->getMacroInfo();
    if (!note(name, &macro))
      return;
    Occurrence& defined = facts_.occurrences.back();
    defined.declares = defined.defines = true;
    auto extent = places_.span(
        CharSourceRange::getTokenRange(name.getLocation(), macro.getDefinitionEndLoc()));
    facts_.outline.push_back(
        {extent ? Range(*extent) : Range(defined), defined.symbol->name, "", Kind::macro, defined});
    for (const Token& token : macro.tokens())
      if (token.is(tok::identifier) && macro.getParameterNum(token.getIdentifierInfo()) < 0)
        if (auto range = places_.name(token.getLocation(), token.getLength()))
          facts_.mentions.push_back(*range);
  }
  void MacroExpands(const Token& name, const MacroDefinition& macro, SourceRange,
                    const MacroArgs*) override {
    note(name, macro.getMacroInfo());
  }
  void MacroUndefined(const Token& name, const MacroDefinition& macro,
                      const MacroDirective*) override {
    note(name, macro.getMacroInfo());
  }
  void Defined(const Token& name, const MacroDefinition& macro, SourceRange) override {
    note(name, macro.getMacroInfo());
  }
  void Ifdef(SourceLocation, const Token& name, const MacroDefinition& macro) override {
    note(name, macro.getMacroInfo());
  }
  void Ifndef(SourceLocation, const Token& name, const MacroDefinition& macro) override {
    note(name, macro.getMacroInfo());
  }

  void InclusionDirective(SourceLocation, const Token&, StringRef, bool, CharSourceRange name,
                          OptionalFileEntryRef file, StringRef, StringRef, const clang::Module*,
                          bool, SrcMgr::CharacteristicKind) override {
    if (auto place = places_.span(name); file && place && place->file.empty())
      facts_.links.push_back({*place, tidyPath(file->getName())});
  }

  /// The lines between the two directives.
  void SourceRangeSkipped(SourceRange range, SourceLocation closer) override {
    auto begin = places_.offset(range.getBegin()), end = places_.offset(closer);
    if (begin && end && *begin < *end)
      facts_.inactive.push_back({*begin, *end});
  }

private:
  bool note(const Token& name, const MacroInfo* macro) {
    auto range = places_.name(name.getLocation(), name.getLength());
    if (!macro || !range || range->begin == range->end)
      return false;
    facts_.occurrences.push_back(
        {{*range}, symbols_.of(name.getIdentifierInfo()->getName(), *macro)});
    return true;
  }

  Places& places_;
  Symbols& symbols_;
  Facts& facts_;
};

bool isDefinition(const NamedDecl& declaration) {
  if (const auto* function = dyn_cast<FunctionDecl>(&declaration))
    return function->isThisDeclarationADefinition();
  const auto* tag = dyn_cast<TagDecl>(&declaration);
  return !tag || tag->isThisDeclarationADefinition();
}

class Indexer : public RecursiveASTVisitor<Indexer> {
public:
  Indexer(const ASTContext& context, Places& places, Symbols& symbols, Facts& facts)
      : context_(context), places_(places), symbols_(symbols), facts_(facts) {}

  bool VisitNamedDecl(NamedDecl* declaration) {
    if (Occurrence* declared = note(declaration, declaration->getLocation())) {
      declared->declares = true;
      declared->defines = isDefinition(*declaration);
    }
    return true;
  }
  bool VisitLabelStmt(LabelStmt* label) { return VisitNamedDecl(label->getDecl()); }
  bool VisitGotoStmt(GotoStmt* jump) { return use(jump->getLabel(), jump->getLabelLoc()); }
  bool VisitDeclRefExpr(DeclRefExpr* name) {
    return use(name->getDecl(), name->getLocation(), name);
  }
  bool VisitMemberExpr(MemberExpr* member) {
    return use(member->getMemberDecl(), member->getMemberLoc(), member);
  }
  bool VisitOverloadExpr(OverloadExpr* name) {
    return name->getNumDecls() != 1 || use(*name->decls_begin(), name->getNameLoc());
  }
  bool VisitTypedefTypeLoc(TypedefTypeLoc type) {
    return use(type.getTypedefNameDecl(), type.getNameLoc());
  }
  bool VisitTagTypeLoc(TagTypeLoc type) {
    return type.isDefinition() || use(type.getDecl(), type.getNameLoc());
  }
  bool VisitTemplateTypeParmTypeLoc(TemplateTypeParmTypeLoc type) {
    return use(type.getDecl(), type.getNameLoc());
  }
  bool VisitTemplateSpecializationTypeLoc(TemplateSpecializationTypeLoc type) {
    return use(type.getTypePtr()->getTemplateName().getAsTemplateDecl(), type.getTemplateNameLoc());
  }
  bool VisitDesignatedInitExpr(DesignatedInitExpr* initializer) {
    for (const auto& designator : initializer->designators())
      if (designator.isFieldDesignator())
        use(designator.getFieldDecl(), designator.getFieldLoc());
    return true;
  }
  bool VisitOffsetOfExpr(OffsetOfExpr* path) {
    for (unsigned i = 0; i < path->getNumComponents(); ++i)
      if (const OffsetOfNode& step = path->getComponent(i); step.getKind() == OffsetOfNode::Field)
        use(step.getField(), step.getEndLoc());
    return true;
  }
  bool TraverseConstructorInitializer(CXXCtorInitializer* initializer) {
    if (initializer->isWritten())
      use(initializer->getAnyMember(), initializer->getMemberLocation());
    return RecursiveASTVisitor::TraverseConstructorInitializer(initializer);
  }
  bool TraverseNestedNameSpecifierLoc(NestedNameSpecifierLoc scope) {
    if (scope)
      use(scope.getNestedNameSpecifier()->getAsNamespace(), scope.getLocalBeginLoc());
    return RecursiveASTVisitor::TraverseNestedNameSpecifierLoc(scope);
  }
  bool VisitExtVectorElementExpr(ExtVectorElementExpr* swizzle) {
    auto range = places_.name(swizzle->getAccessorLoc(), swizzle->getAccessor().getLength());
    if (range && range->begin != range->end)
      facts_.occurrences.push_back({{*range}, symbols_.of(*swizzle, context_)});
    return true;
  }
  bool VisitBinaryOperator(BinaryOperator* operation) {
    if (operation->isAssignmentOp())
      markWritten(operation->getLHS());
    return true;
  }
  bool VisitUnaryOperator(UnaryOperator* operation) {
    if (operation->isIncrementDecrementOp())
      markWritten(operation->getSubExpr());
    return true;
  }

  bool VisitCallExpr(CallExpr* call) {
    const FunctionDecl* callee = call->getDirectCallee();
    if (!callee || !callee->getIdentifier() || call->getRParenLoc().isMacroID())
      return true;
    const Builtin* builtin = callee->isImplicit() ? findBuiltin(callee->getName()) : nullptr;
    auto names = builtin ? builtin->parameterNames(call->getNumArgs()) : std::vector<StringRef>();
    if (!builtin)
      for (const ParmVarDecl* parameter : callee->parameters())
        names.push_back(parameter->getName());
    for (auto [argument, name] : llvm::zip(call->arguments(), names)) {
      const Expr* bare = argument->IgnoreParenImpCasts();
      const auto* variable = dyn_cast<DeclRefExpr>(bare);
      bool explainsItself =
          builtin ? !isa<IntegerLiteral, FloatingLiteral>(bare) || name.size() < 2
                  : name.empty() || (variable && variable->getDecl()->getNameAsString() == name);
      if (auto offset = places_.offset(argument->getBeginLoc()); offset && !explainsItself)
        facts_.hints.push_back({{{*offset, *offset}}, name.str() + ":"});
    }
    return true;
  }

private:
  Occurrence* note(const NamedDecl* declaration, SourceLocation location) {
    if (!declaration || location.isInvalid() ||
        !(declaration->getIdentifier() || isa<CXXConstructorDecl>(declaration)) ||
        !places_.offset(location))
      return nullptr;
    SharedSymbol symbol = symbols_.of(*declaration);
    Range range = *places_.name(location, symbol->name.size());
    return &facts_.occurrences.emplace_back(Occurrence{{range}, std::move(symbol)});
  }

  bool use(const NamedDecl* declaration, SourceLocation location, const Expr* name = nullptr) {
    if (Occurrence* used = note(declaration, location))
      used->writes = written_.contains(name);
    return true;
  }

  void markWritten(const Expr* target) {
    target = target->IgnoreParenImpCasts();
    written_.insert(target);
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(target))
      markWritten(element->getBase());
    else if (const auto* swizzle = dyn_cast<ExtVectorElementExpr>(target))
      markWritten(swizzle->getBase());
  }

  const ASTContext& context_;
  Places& places_;
  Symbols& symbols_;
  Facts& facts_;
  llvm::DenseSet<const Expr*> written_;
};

void addOutline(const Decl& declaration, Places& places, Symbols& symbols,
                std::vector<OutlineEntry>& outline) {
  const auto* named = dyn_cast<NamedDecl>(&declaration);
  auto extent = places.span(CharSourceRange::getTokenRange(declaration.getSourceRange()));
  auto name = places.token(declaration.getLocation());
  if (!named || named->isImplicit() || !extent || !name || !name->file.empty())
    return;
  const auto* tag = dyn_cast<TagDecl>(named);
  const auto* alias = dyn_cast<TypedefNameDecl>(named);
  if (alias && alias->getAnonDeclWithTypedefName())
    return;
  if (tag && tag->getTypedefNameForAnonDecl()) {
    named = tag->getTypedefNameForAnonDecl();
    name = places.token(named->getLocation()).value_or(*name);
  }
  SharedSymbol symbol = symbols.of(*named);
  OutlineEntry entry{
      {std::min(extent->begin, name->begin), std::max(extent->end, name->end)},
      symbol->name.empty() ? "(unnamed)" : symbol->name,
      symbol->parameters
          ? symbol->code.substr(symbol->code.find(symbol->name + "(") + symbol->name.size())
          : symbol->type,
      tag ? symbols.of(*tag)->kind : symbol->kind,
      *name};
  if (isa<TagDecl, NamespaceDecl>(declaration))
    for (const Decl* member : cast<DeclContext>(declaration).decls())
      addOutline(*member, places, symbols, entry.children);
  outline.push_back(std::move(entry));
}

} // namespace

std::unique_ptr<PPCallbacks> directiveIndexer(Places& places, Symbols& symbols, Facts& facts) {
  return std::make_unique<DirectiveIndexer>(places, symbols, facts);
}

void indexDeclaration(Decl& declaration, Places& places, Symbols& symbols, Facts& facts) {
  Indexer(declaration.getASTContext(), places, symbols, facts).TraverseDecl(&declaration);
  addOutline(declaration, places, symbols, facts.outline);
}

} // namespace clscope::editor
