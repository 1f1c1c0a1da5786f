#include "analyzers/editor/symbols.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace clscope::editor {
namespace {

using namespace clang;

std::string bytes(int64_t count) { return fmt::format("{} byte{}", count, count == 1 ? "" : "s"); }

bool hasLayout(QualType type) {
  if (type->isDependentType() || type->isUndeducedType() || type->containsErrors() ||
      type->isIncompleteType() || type->isFunctionType() || type->isOpenCLSpecificType() ||
      !type->isConstantSizeType())
    return false;
  const TagDecl* tag = type->getBaseElementTypeUnsafe()->getAsTagDecl();
  return !tag || !tag->isInvalidDecl();
}

struct Slot {
  const FieldDecl* field;
  int64_t offset, size, padding;
};

std::vector<Slot> slotsOf(const RecordDecl& record, const ASTContext& context) {
  const ASTRecordLayout& layout = context.getASTRecordLayout(&record);
  std::vector<Slot> slots;
  for (const FieldDecl* field : record.fields())
    slots.push_back({field, int64_t(layout.getFieldOffset(field->getFieldIndex()) / 8),
                     context.getTypeSizeInChars(field->getType()).getQuantity(), 0});
  for (int64_t next = layout.getSize().getQuantity(); Slot& slot : llvm::reverse(slots)) {
    slot.padding = record.isUnion() ? 0 : std::max<int64_t>(next - slot.offset - slot.size, 0);
    next = slot.offset;
  }
  return slots;
}

/// The members, each with its offset and the padding after it.
std::string membersOf(QualType type, const ASTContext& context) {
  constexpr size_t longest = 40;
  const RecordDecl* record = type->getAsRecordDecl();
  if (!record || !hasLayout(type))
    return "";
  auto slots = slotsOf(*record, context);
  std::string text = " {\n";
  for (const Slot& slot : ArrayRef(slots).take_front(longest))
    text += fmt::format("  {}; // offset {}{}\n",
                        spell(slot.field->getType(), context, slot.field->getName()), slot.offset,
                        slot.padding ? ", then " + bytes(slot.padding) + " of padding" : "");
  return text + (slots.size() > longest ? "  ...\n}" : "}");
}

/// That of the memory which the variable is in, or for a pointer, which it points to.
uint32_t addressSpaceOf(QualType type) {
  if (type->isOpenCLSpecificType())
    return 0;
  switch ((type->isPointerType() ? type->getPointeeType() : type).getAddressSpace()) {
  case LangAS::opencl_global:
    return bitOf(Modifier::global);
  case LangAS::opencl_local:
    return bitOf(Modifier::local);
  case LangAS::opencl_constant:
    return bitOf(Modifier::constant);
  case LangAS::opencl_private:
    return bitOf(Modifier::private_);
  case LangAS::opencl_generic:
    return bitOf(Modifier::generic);
  default:
    return 0;
  }
}

Kind kindOf(const NamedDecl& declaration) {
  if (isa<FunctionDecl>(declaration))
    return declaration.hasAttr<OpenCLKernelAttr>() ? Kind::kernel : Kind::function;
  return isa<ParmVarDecl>(declaration)                    ? Kind::parameter
         : isa<FieldDecl, IndirectFieldDecl>(declaration) ? Kind::field
         : isa<EnumConstantDecl>(declaration)             ? Kind::enumerator
         : isa<EnumDecl>(declaration)                     ? Kind::enumeration
         : isa<RecordDecl>(declaration)                   ? Kind::record
         : isa<TypeDecl>(declaration)                     ? Kind::type
         : isa<LabelDecl>(declaration)                    ? Kind::label
         : isa<NamespaceDecl>(declaration)                ? Kind::namespace_
                                                          : Kind::variable;
}

/// The one declaration that stands for all of a name's.
const NamedDecl& representative(const NamedDecl& given) {
  const NamedDecl* declaration = &given;
  if (isa<CXXConstructorDecl>(declaration))
    declaration = cast<CXXRecordDecl>(declaration->getDeclContext());
  if (const auto* pattern = dyn_cast<TemplateDecl>(declaration);
      pattern && pattern->getTemplatedDecl())
    declaration = pattern->getTemplatedDecl();
  const NamedDecl* original = nullptr;
  if (const auto* function = dyn_cast<FunctionDecl>(declaration))
    original = function->getTemplateInstantiationPattern(/*ForDefinition=*/false);
  else if (const auto* record = dyn_cast<CXXRecordDecl>(declaration))
    original = record->getTemplateInstantiationPattern();
  return *cast<NamedDecl>((original ? original : declaration)->getCanonicalDecl());
}

const FunctionDecl* enclosingFunction(const NamedDecl& declaration) {
  return declaration.isLocalExternDecl()
             ? nullptr
             : dyn_cast_or_null<FunctionDecl>(declaration.getParentFunctionOrMethod());
}

void describeFunction(const FunctionDecl& function, Symbol& symbol) {
  const ASTContext& context = function.getASTContext();
  symbol.parameters.emplace();
  for (const ParmVarDecl* parameter : function.parameters())
    symbol.parameters->push_back(spell(parameter->getType(), context, parameter->getName()));
  if (function.isVariadic())
    symbol.parameters->emplace_back("...");
  symbol.type = spell(function.getReturnType(), context);
  symbol.code = fmt::format("{}{} {}({})", symbol.kind == Kind::kernel ? "__kernel " : "",
                            symbol.type, symbol.name, fmt::join(*symbol.parameters, ", "));
}

std::string valueOf(const ValueDecl& declaration) {
  if (const auto* enumerator = dyn_cast<EnumConstantDecl>(&declaration))
    return " = " + llvm::toString(enumerator->getInitVal(), 10);
  const auto* variable = dyn_cast<VarDecl>(&declaration);
  const Expr* initial = variable && !isa<ParmVarDecl>(variable) ? variable->getInit() : nullptr;
  QualType type = declaration.getType();
  Expr::EvalResult result;
  if (initial && !initial->isValueDependent() && type->isArithmeticType() &&
      type.isConstant(declaration.getASTContext()) &&
      initial->EvaluateAsRValue(result, declaration.getASTContext()))
    return " = " + result.Val.getAsString(declaration.getASTContext(), type);
  return "";
}

/// Clang leaves a function whose body was skipped with a definition, but with no body.
const NamedDecl* definitionOf(const NamedDecl& declaration) {
  if (const auto* function = dyn_cast<FunctionDecl>(&declaration))
    return function->getDefinition();
  if (const auto* tag = dyn_cast<TagDecl>(&declaration))
    return tag->getDefinition();
  return &declaration;
}

} // namespace

std::string spell(QualType type, const ASTContext& context, StringRef name) {
  PrintingPolicy policy = context.getPrintingPolicy();
  policy.AnonymousTagLocations = false;
  std::string text;
  llvm::raw_string_ostream stream(text);
  type.print(stream, policy, name);
  for (StringRef implied : {"__private ", " __private", "__private"})
    for (size_t at = 0; (at = text.find(implied)) != text.npos;)
      text.erase(at, implied.size());
  // The vectors in builtins' signatures, and those of swizzles, come without their names.
  constexpr StringRef vector = " __attribute__((ext_vector_type(";
  for (size_t at = 0; (at = text.find(vector)) != text.npos;) {
    text.erase(at, vector.size()).erase(text.find(')', at), 3);
    if (size_t sign = text.rfind("unsigned ", at);
        sign != text.npos && text.find(' ', sign + 9) > at)
      text.replace(sign, 9, "u");
  }
  return text;
}

uint64_t Symbols::idOf(const NamedDecl& given) {
  const NamedDecl& declaration = representative(given);
  if (uint64_t id = ids_.lookup(&declaration))
    return id;
  auto offsetOf = [&](const Decl& decl) {
    return places_.sources.getFileOffset(places_.sources.getFileLoc(decl.getLocation()));
  };
  // No absolute offset goes into an ID, since facts about a body outlive edits around it.
  llvm::hash_code id = llvm::hash_combine(declaration.getNameAsString(), isa<TagDecl>(declaration));
  const auto* parent = dyn_cast<NamedDecl>(declaration.getDeclContext());
  if (const FunctionDecl* function = enclosingFunction(declaration))
    id = llvm::hash_combine(id, idOf(*function), function->isThisDeclarationADefinition(),
                            offsetOf(declaration) - offsetOf(*function));
  else if (parent && !isa<EnumDecl>(parent))
    id = llvm::hash_combine(id, idOf(*parent));
  else if (isa<ParmVarDecl, TemplateTypeParmDecl>(declaration))
    id = llvm::hash_combine(id, offsetOf(declaration));
  else
    id = llvm::hash_combine(id, places_.pathOf(declaration.getLocation()));

  if (const auto* record = dyn_cast<RecordDecl>(&declaration); record && !record->getIdentifier()) {
    if (const TypedefNameDecl* alias = record->getTypedefNameForAnonDecl())
      id = llvm::hash_combine(id, alias->getName());
    for (const FieldDecl* field : record->fields())
      id = llvm::hash_combine(id, field->getName());
  }
  if (const auto* function = dyn_cast<FunctionDecl>(&declaration);
      function && !function->isImplicit() &&
      (places_.language.CPlusPlus || function->hasAttr<OverloadableAttr>()))
    id = llvm::hash_combine(id, function->getType().getCanonicalType().getAsString());
  return ids_[&declaration] = id;
}

const std::string& Symbols::measuresOf(QualType type, const ASTContext& context) {
  auto [found, isNew] = measures_.try_emplace(type.getTypePtr());
  std::string& text = found->second;
  if (!isNew || type->isPointerType() || !hasLayout(type))
    return text;
  TypeInfoChars info = context.getTypeInfoInChars(type);
  text = fmt::format("size {}, alignment {}", bytes(info.Width.getQuantity()),
                     bytes(info.Align.getQuantity()));
  int64_t padding = 0;
  if (const RecordDecl* record = type->getAsRecordDecl())
    for (const Slot& slot : slotsOf(*record, context))
      padding += slot.padding;
  if (const auto* vector = type->getAs<VectorType>(); vector && vector->getNumElements() == 3)
    padding = info.Width.getQuantity() / 4;
  return text += padding ? fmt::format(", padding {}", bytes(padding)) : "";
}

Symbol Symbols::describe(const NamedDecl& first) {
  const NamedDecl* definition = definitionOf(first);
  const NamedDecl& declaration = definition ? *definition : first;
  const ASTContext& context = declaration.getASTContext();
  Symbol symbol{idOf(first), declaration.getNameAsString(), kindOf(declaration)};
  symbol.isLocal = enclosingFunction(declaration) || symbol.kind == Kind::parameter;
  if (!first.isImplicit() || isa<IndirectFieldDecl>(first))
    symbol.declaration = places_.token(first.getLocation());
  if (!symbol.declaration)
    symbol.modifiers |= bitOf(Modifier::defaultLibrary);
  else if (definition)
    symbol.definition =
        definition == &first ? symbol.declaration : places_.token(definition->getLocation());

  if (const auto* function = dyn_cast<FunctionDecl>(&declaration)) {
    describeFunction(*function, symbol);
  } else if (const auto* value = dyn_cast<ValueDecl>(&declaration)) {
    QualType type = value->getType();
    symbol.type = spell(type, context);
    symbol.code = spell(type, context, symbol.name) + valueOf(*value);
    symbol.modifiers |= addressSpaceOf(type);
    if (type.isConstant(context) || symbol.kind == Kind::enumerator)
      symbol.modifiers |= bitOf(Modifier::readonly);
    symbol.measures = measuresOf(type, context);
    if (const auto* field = dyn_cast<FieldDecl>(value);
        field && hasLayout(context.getRecordType(field->getParent()))) {
      Slot slot = slotsOf(*field->getParent(), context)[field->getFieldIndex()];
      symbol.measures =
          fmt::format("offset {}, size {}{}", slot.offset, bytes(slot.size),
                      slot.padding ? ", followed by " + bytes(slot.padding) + " of padding" : "");
    }
  } else if (const auto* alias = dyn_cast<TypedefNameDecl>(&declaration)) {
    QualType type = alias->getUnderlyingType();
    const auto* vector = type->getAs<VectorType>();
    const TagDecl* tag = type->getAsTagDecl();
    symbol.type = vector && symbol.isBuiltin()
                      ? fmt::format("vector of {} {}", vector->getNumElements(),
                                    spell(vector->getElementType(), context))
                  : tag && !tag->getIdentifier() ? tag->getKindName().str()
                                                 : spell(type, context);
    symbol.code =
        vector && symbol.isBuiltin() ? symbol.name + " // " + symbol.type
        : tag ? fmt::format("typedef {}{} {}", symbol.type, membersOf(type, context), symbol.name)
              : "typedef " + spell(type, context, symbol.name);
    symbol.measures = measuresOf(context.getTypedefType(alias), context);
  } else if (const auto* tag = dyn_cast<TagDecl>(&declaration)) {
    QualType type = context.getTagDeclType(tag);
    symbol.type = tag->getKindName();
    symbol.code = symbol.type + " " + symbol.name + membersOf(type, context);
    symbol.measures = measuresOf(type, context);
  } else {
    symbol.code = symbol.name;
  }
  return symbol;
}

SharedSymbol Symbols::of(const NamedDecl& given) {
  const NamedDecl& declaration = representative(given);
  const void* key = &declaration;
  if (SharedSymbol symbol = described_.lookup(key))
    return symbol;
  auto known = declaration.isFromASTFile() ? known_.find(idOf(declaration)) : known_.end();
  return described_[key] = known != known_.end() ? known->second
                                                 : std::make_shared<Symbol>(describe(declaration));
}

SharedSymbol Symbols::of(StringRef name, const MacroInfo& macro) {
  SharedSymbol& described = described_[&macro];
  if (described)
    return described;
  SourceLocation location = macro.getDefinitionLoc();
  Symbol symbol{llvm::hash_combine('#', name, places_.pathOf(location)), name.str(), Kind::macro};
  if (auto known = known_.find(symbol.id);
      known != known_.end() && places_.sources.isLoadedSourceLocation(location))
    return described = known->second;

  symbol.declaration = symbol.definition = places_.token(location);
  if (!symbol.declaration && !places_.sources.isWrittenInCommandLineFile(location))
    symbol.modifiers = bitOf(Modifier::defaultLibrary);
  symbol.code = "#define " + symbol.name;
  if (macro.isFunctionLike()) {
    symbol.parameters.emplace();
    for (const IdentifierInfo* parameter : macro.params())
      symbol.parameters->emplace_back(parameter->isStr("__VA_ARGS__") ? "..."
                                                                      : parameter->getName());
    symbol.code += fmt::format("({})", fmt::join(*symbol.parameters, ", "));
  }
  constexpr size_t longest = 1000;
  for (const Token& token : macro.tokens()) {
    if (symbol.type.size() > longest) {
      symbol.type += " ...";
      break;
    }
    if (token.hasLeadingSpace() && !symbol.type.empty())
      symbol.type += ' ';
    symbol.type += preprocessor_.getSpelling(token);
  }
  symbol.code += " " + symbol.type;
  return described = std::make_shared<Symbol>(std::move(symbol));
}

SharedSymbol Symbols::of(const ExtVectorElementExpr& swizzle, const ASTContext& context) {
  QualType type = swizzle.getType().getUnqualifiedType();
  Symbol symbol{0, swizzle.getAccessor().getName().str(), Kind::field,
                bitOf(Modifier::defaultLibrary)};
  symbol.code = spell(type, context, symbol.name);
  return std::make_shared<Symbol>(std::move(symbol));
}

} // namespace clscope::editor
