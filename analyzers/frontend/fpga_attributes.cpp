// The attributes of Intel's FPGA compiler. They are accepted in any file, since a design that has
// no channels has no pragma to tell it by.

#include "analyzers/frontend/channels.h"
#include "analyzers/frontend/fpga.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/ParsedAttr.h>

#include <bit>

namespace clscope {
namespace {

using namespace clang;

constexpr StringRef names =
    "autorun task max_global_work_dim max_work_group_size num_compute_units num_simd_work_items "
    "uses_global_work_offset no_global_work_offset scheduler_target_fmax_mhz stall_free "
    "scheduler_pipelining_effort_pct stall_enable use_stall_enable_clusters num_share_resources "
    "max_share_resources max_unroll_loops depth io blocking local_mem_size buffer_location "
    "register memory numbanks bankwidth bank_bits singlepump doublepump numreadports "
    "numwriteports merge max_replicates simple_dual_port private_copies max_concurrency "
    "force_pow2_depth static_array_reset __ap_int";

template <size_t size> void complain(Sema& sema, const ParsedAttr& at, const char (&text)[size]) {
  sema.Diag(at.getLoc(), sema.Diags.getCustomDiagID(DiagnosticsEngine::Error, text))
      << at.getAttrName();
}

std::optional<uint64_t> integerAt(unsigned index, const ParsedAttr& attribute, Sema& sema) {
  if (index >= attribute.getNumArgs())
    return std::nullopt;
  const Expr* expression = attribute.isArgExpr(index) ? attribute.getArgAsExpr(index) : nullptr;
  // Clang leaves a lone name in an attribute that is not its own unresolved.
  if (attribute.isArgIdent(index)) {
    const NamedDecl* named = sema.LookupSingleName(
        sema.getCurScope(), attribute.getArgAsIdent(index)->Ident, {}, Sema::LookupOrdinaryName);
    if (!named) {
      // The editor offers to define a macro for this error.
      sema.Diag(attribute.getArgAsIdent(index)->Loc, diag::err_undeclared_var_use)
          << attribute.getArgAsIdent(index)->Ident;
      return 1;
    }
    if (const auto* enumerator = dyn_cast_or_null<EnumConstantDecl>(named))
      return enumerator->getInitVal().getLimitedValue();
    if (const auto* variable = dyn_cast_or_null<VarDecl>(named);
        variable && variable->getType().isConstant(sema.Context))
      expression = variable->getAnyInitializer();
  }
  Expr::EvalResult result;
  if (!expression || expression->isValueDependent() ||
      !expression->EvaluateAsInt(result, sema.Context) || result.Val.getInt().isNegative())
    return std::nullopt;
  return result.Val.getInt().getLimitedValue();
}

/// Keeps the attribute as an annotation such as "fpga depth 8", which a preamble can store.
void annotate(Decl& declaration, const ParsedAttr& attribute, Sema& sema) {
  std::string text = "fpga " + attribute.getNormalizedFullName() + " ";
  for (unsigned i = 0; i < attribute.getNumArgs(); ++i) {
    const auto* string = attribute.isArgExpr(i)
                             ? dyn_cast_or_null<StringLiteral>(attribute.getArgAsExpr(i))
                             : nullptr;
    if (string)
      text += string->getBytes();
    else if (auto value = integerAt(i, attribute, sema))
      text += fmt::format("{} ", *value);
    else
      return complain(sema, attribute, "%0 takes constants that are not negative");
  }
  declaration.addAttr(
      AnnotateAttr::CreateImplicit(sema.Context, text, nullptr, 0, attribute.getRange()));
}

void resizeInteger(Decl& declaration, const ParsedAttr& attribute, Sema& sema) {
  auto* alias = dyn_cast<TypedefNameDecl>(&declaration);
  auto bits = integerAt(0, attribute, sema);
  if (!alias || !alias->getUnderlyingType()->isIntegerType() || !bits || *bits < 1 || *bits > 4096)
    return complain(sema, attribute, "%0 gives a typedef of an integer from 1 to 4096 bits");
  bool isSigned = alias->getUnderlyingType()->isSignedIntegerType();
  alias->setModedTypeSourceInfo(alias->getTypeSourceInfo(),
                                std::has_single_bit(*bits) && *bits >= 8 && *bits <= 64
                                    ? sema.Context.getIntTypeForBitwidth(*bits, isSigned)
                                    : sema.Context.getBitIntType(!isSigned, *bits));
}

void declareFunction(const std::string& name, QualType result, ArrayRef<QualType> parameters,
                     Sema& sema) {
  ASTContext& context = sema.Context;
  TranslationUnitDecl* unit = context.getTranslationUnitDecl();
  FunctionProtoType::ExtProtoInfo convention(context.getDefaultCallingConvention(false, false));
  auto* function =
      FunctionDecl::Create(context, unit, {}, {}, &context.Idents.get(name),
                           context.getFunctionType(result, parameters, convention), {}, SC_Extern);
  SmallVector<ParmVarDecl*> declared;
  for (auto [index, type] : llvm::enumerate(parameters)) {
    declared.push_back(ParmVarDecl::Create(context, function, {}, {}, {}, type, {}, SC_None, {}));
    declared.back()->setScopeInfo(0, index);
  }
  function->setParams(declared);
  function->setImplicit();
  function->addAttr(OverloadableAttr::CreateImplicit(context));
  unit->addDecl(function);
  sema.PushOnScopeChains(function, sema.TUScope, /*AddToContext=*/false);
}

/// A union, so that nothing converts to it and each call has one best overload. A transparent one,
/// so that in IR it is passed as a plain pointer.
QualType channelOf(QualType item, Sema& sema) {
  ASTContext& context = sema.Context;
  LookupResult known(sema, &context.Idents.get("read_channel_intel"), {}, Sema::LookupOrdinaryName);
  sema.LookupName(known, sema.TUScope);
  for (const NamedDecl* named : known)
    if (const auto* read = dyn_cast<FunctionDecl>(named);
        read && read->isImplicit() && context.hasSameType(read->getReturnType(), item))
      return read->getParamDecl(0)->getType();

  RecordDecl* record = context.buildImplicitRecord(
      channelTypePrefix.str() + item.getAsString(context.getPrintingPolicy()), TagTypeKind::Union);
  record->startDefinition();
  auto* field = FieldDecl::Create(
      context, record, {}, {}, &context.Idents.get("item"),
      context.getPointerType(context.getAddrSpaceQualType(item, LangAS::opencl_constant)), {}, {},
      false, ICIS_NoInit);
  field->setAccess(AS_public);
  record->addDecl(field);
  record->addAttr(TransparentUnionAttr::CreateImplicit(context));
  record->completeDefinition();

  QualType channel = context.getTypedefType(
      context.buildImplicitTypedef(context.getRecordType(record), record->getName()));
  for (std::string vendor : {"intel", "altera"}) {
    declareFunction("read_channel_" + vendor, item, {channel}, sema);
    declareFunction("write_channel_" + vendor, context.VoidTy, {channel, item}, sema);
    declareFunction("write_channel_nb_" + vendor, context.BoolTy, {channel, item}, sema);
    for (LangAS space : {LangAS::opencl_private, LangAS::opencl_local, LangAS::opencl_global,
                         LangAS::opencl_generic})
      if (space != LangAS::opencl_generic || context.getLangOpts().OpenCLGenericAddressSpace)
        declareFunction(
            "read_channel_nb_" + vendor, item,
            {channel, context.getPointerType(context.getAddrSpaceQualType(context.BoolTy, space))},
            sema);
  }
  return channel;
}

/// The written type, with a channel in place of its innermost element.
QualType retyped(QualType written, LangAS space, Sema& sema) {
  ASTContext& context = sema.Context;
  if (const auto* array = context.getAsConstantArrayType(written))
    return context.getConstantArrayType(retyped(array->getElementType(), space, sema),
                                        array->getSize(), nullptr, ArraySizeModifier::Normal, 0);
  QualType item = context.removeAddrSpaceQualType(written).getUnqualifiedType();
  // The typedef is what messages and hovers show.
  return context.getTypedefType(context.buildImplicitTypedef(
      context.getAddrSpaceQualType(channelOf(item, sema), space),
      channelTypePrefix.str() + item.getAsString(context.getPrintingPolicy())));
}

void makeChannel(Decl& declaration, const ParsedAttr& keyword, Sema& sema) {
  auto* variable = dyn_cast<VarDecl>(&declaration);
  if (declaration.isInvalidDecl())
    return;
  if (!variable || (!variable->isFileVarDecl() && !isa<ParmVarDecl>(variable))) {
    complain(sema, keyword, "a channel can be declared only at program scope or as a parameter");
  } else if (variable->getType()->isIncompleteType() || variable->getType()->isDependentType()) {
    complain(sema, keyword, "the items of a channel, and an array of channels, need a known size");
  } else if (isa<ParmVarDecl>(variable)) {
    return variable->setType(retyped(variable->getType(), LangAS::opencl_private, sema));
  } else {
    // Before OpenCL C 2.0, nothing else at program scope may go without an initializer.
    variable->setStorageClass(SC_Extern);
    return variable->setType(retyped(variable->getType(), LangAS::opencl_constant, sema));
  }
  declaration.setInvalidDecl();
}

struct Attributes : ParsedAttrInfo {
  Attributes() {
    for (StringRef name : llvm::split(names, ' '))
      words.emplace_back(name);
    for (const std::string& word : words)
      spellings.push_back({AttributeCommonInfo::AS_GNU, word.c_str()});
    Spellings = spellings;
    // Stands for any number.
    OptArgs = 15;
  }

  bool acceptsLangOpts(const LangOptions& language) const override { return language.OpenCL; }

  AttrHandling handleDeclAttribute(Sema& sema, Decl* declaration,
                                   const ParsedAttr& attribute) const override {
    const auto* variable = dyn_cast<VarDecl>(declaration);
    if (attribute.getAttrName()->getName() == channelAttribute)
      makeChannel(*declaration, attribute, sema);
    else if (attribute.getAttrName()->isStr("__ap_int"))
      resizeInteger(*declaration, attribute, sema);
    // Those of memories are dropped: an annotation of one would hide its accesses in IR.
    else if (isa<FunctionDecl>(declaration) || (variable && variable->isFileVarDecl()))
      annotate(*declaration, attribute, sema);
    return AttributeApplied;
  }

  std::vector<std::string> words{channelAttribute.str()};
  std::vector<Spelling> spellings;
};

const ParsedAttrInfoRegistry::Add<Attributes> registration("fpga", "");

} // namespace

std::optional<std::string> fpgaAttributeText(const Decl& declaration, StringRef name) {
  for (const auto* annotation : declaration.specific_attrs<AnnotateAttr>())
    if (StringRef text = annotation->getAnnotation();
        text.consume_front("fpga ") && text.consume_front(name) && text.consume_front(" "))
      return text.str();
  return std::nullopt;
}

std::optional<std::vector<uint64_t>> fpgaAttribute(const Decl& declaration, StringRef name) {
  auto text = fpgaAttributeText(declaration, name);
  if (!text)
    return std::nullopt;
  std::vector<uint64_t> values;
  for (StringRef word : llvm::split(*text, ' '))
    if (uint64_t value = 0; llvm::to_integer(word, value, 10))
      values.push_back(value);
  return values;
}

} // namespace clscope
