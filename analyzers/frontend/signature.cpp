#include "analyzers/frontend/signature.h"

#include "analyzers/frontend/diagnostics.h"
#include "analyzers/frontend/fpga.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/RecordLayout.h>
#include <clang/AST/RecursiveASTVisitor.h>
#include <fmt/format.h>

#include <bit>

namespace clscope {
namespace {

using namespace clang;

std::optional<Scalar> scalarOf(const ASTContext& context, QualType type) {
  if (!type->isScalarType() || type->isIncompleteType())
    return std::nullopt;
  int log2Size = std::countr_zero(context.getTypeSize(type) / 8);
  if (log2Size > 3)
    return std::nullopt;
  if (type->isFloatingType())
    return Scalar(int(Scalar::float16) + log2Size - 1);
  return Scalar(2 * log2Size + int(!type->isSignedIntegerOrEnumerationType()));
}

void addFields(const ASTContext& context, QualType type, const std::string& path, uint64_t offset,
               std::vector<Field>& fields) {
  if (const auto* atomic = type->getAs<AtomicType>())
    type = atomic->getValueType();
  uint64_t size = context.getTypeSizeInChars(type).getQuantity();
  const RecordDecl* record = type->getAsRecordDecl();
  auto isBitField = [](const FieldDecl* field) { return field->isBitField(); };

  if (auto scalar = scalarOf(context, context.getBaseElementType(type))) {
    fields.push_back({path, *scalar, offset, size / sizeOf(*scalar)});
  } else if (const auto* vector = type->getAs<VectorType>()) {
    fields.push_back(
        {path, *scalarOf(context, vector->getElementType()), offset, vector->getNumElements()});
  } else if (const auto* array = context.getAsConstantArrayType(type);
             array && fields.size() + array->getZExtSize() <= 4096) {
    for (uint64_t i = 0, count = array->getZExtSize(); i < count; ++i)
      addFields(context, array->getElementType(), fmt::format("{}[{}]", path, i),
                offset + i * (size / count), fields);
  } else if (record && llvm::none_of(record->fields(), isBitField)) {
    SmallVector<const FieldDecl*> members(record->fields());
    // Through a smaller member, part of a union would pass for padding and never be compared.
    if (record->isUnion() && !members.empty())
      members = {*std::ranges::max_element(members, {}, [&](const FieldDecl* member) {
        return context.getTypeSize(member->getType());
      })};
    for (const FieldDecl* member : members)
      addFields(context, member->getType(),
                member->getName().empty() ? path : path + "." + member->getName().str(),
                offset + context.getFieldOffset(member) / 8, fields);
  } else {
    fields.push_back({path, Scalar::uint8, offset, size});
  }
}

ValueType layoutOf(const ASTContext& context, QualType type) {
  ValueType layout{context.removeAddrSpaceQualType(type).getUnqualifiedType().getAsString(
      context.getPrintingPolicy())};
  const RecordDecl* record = type->getAsRecordDecl();
  if (type->isIncompleteType() || (record && record->isInvalidDecl()))
    type = context.UnsignedCharTy;
  layout.size = std::max<uint64_t>(context.getTypeSizeInChars(type).getQuantity(), 1);
  addFields(context, type, "", 0, layout.fields);
  return layout;
}

/// What a kernel's body, and those of its helpers, reveal about how it is meant to be launched.
class Usage : public RecursiveASTVisitor<Usage> {
public:
  Usage(const ASTContext& context, Signature& signature)
      : context_(context), signature_(signature) {}

  bool VisitCallExpr(CallExpr* call) {
    const FunctionDecl* callee = call->getDirectCallee();
    if (!callee || !callee->getIdentifier())
      return true;
    if (callee->hasBody())
      return !visited_.insert(callee).second || TraverseStmt(callee->getBody());

    StringRef name = callee->getName();
    bool asksGroup = name.starts_with("get_local_") || name == "get_group_id";
    signature_.usesGroups |= asksGroup || name.ends_with("barrier");
    signature_.usesIds |= asksGroup || name.starts_with("get_global_") || name == "get_num_groups";
    if (call->getNumArgs() == 0)
      return true;
    const Expr* first = call->getArg(0)->IgnoreParenImpCasts();
    if ((asksGroup || name == "get_global_id") && !first->isValueDependent())
      if (auto dimension = first->getIntegerConstantExpr(context_); dimension && *dimension < 3)
        signature_.dimensions =
            std::max<uint32_t>(signature_.dimensions, dimension->getExtValue() + 1);
    if (const auto* image = dyn_cast<DeclRefExpr>(first); image && name.contains("_image"))
      pixelScalars[image->getDecl()] = name.ends_with("ui")  ? Scalar::uint32
                                       : name.ends_with("i") ? Scalar::int32
                                                             : Scalar::float32;
    return true;
  }

  bool VisitVarDecl(VarDecl* variable) {
    if (variable->getType().getAddressSpace() != LangAS::opencl_local)
      return true;
    signature_.usesGroups = true;
    if (!variable->isInvalidDecl() && !variable->getType()->isDependentType())
      signature_.localArrayBytes += context_.getTypeSizeInChars(variable->getType()).getQuantity();
    std::vector<uint64_t> shape;
    uint64_t count = 1;
    for (const auto* array = context_.getAsConstantArrayType(variable->getType()); array;
         array = context_.getAsConstantArrayType(array->getElementType())) {
      shape.insert(shape.begin(), array->getZExtSize());
      count *= array->getZExtSize();
    }
    if (!shape.empty() && count < smallestLocalArray_) {
      smallestLocalArray_ = count;
      signature_.localArrayShape = shape;
    }
    return true;
  }

  std::map<const Decl*, Scalar> pixelScalars;

private:
  const ASTContext& context_;
  Signature& signature_;
  llvm::DenseSet<const FunctionDecl*> visited_;
  uint64_t smallestLocalArray_ = UINT64_MAX;
};

std::optional<ImageKind> imageKindOf(StringRef typeName) {
  static constexpr const char* names[] = {"image1d_t", "image1d_buffer_t", "image1d_array_t",
                                          "image2d_t", "image2d_array_t",  "image3d_t"};
  const auto* found = llvm::find_if(names, [&](auto name) { return typeName.contains(name); });
  return found == std::end(names) ? std::nullopt : std::optional(ImageKind(found - names));
}

Parameter describe(const ASTContext& context, const ParmVarDecl& declaration, const Usage& usage) {
  QualType type = context.removeAddrSpaceQualType(declaration.getType());
  Parameter parameter{declaration.getNameAsString()};
  if (parameter.name.empty())
    parameter.name = std::to_string(declaration.getFunctionScopeIndex());
  llvm::raw_string_ostream text(parameter.declaration);
  type.print(text, context.getPrintingPolicy(), declaration.getName());

  if (type->isPointerType()) {
    QualType pointee = type->getPointeeType();
    LangAS space = pointee.getAddressSpace();
    parameter.kind = space == LangAS::opencl_local      ? ParameterKind::local
                     : space == LangAS::opencl_constant ? ParameterKind::constant
                                                        : ParameterKind::global;
    parameter.writable = parameter.kind != ParameterKind::constant && !pointee.isConstQualified();
    parameter.type = layoutOf(context, pointee);
  } else if (type->isImageType()) {
    std::string canonical = type.getCanonicalType().getAsString();
    parameter.image = imageKindOf(canonical);
    parameter.kind = parameter.image ? ParameterKind::image : ParameterKind::unsupported;
    parameter.writable = !StringRef(canonical).contains("read_only");
    auto found = usage.pixelScalars.find(&declaration);
    Scalar scalar = found == usage.pixelScalars.end() ? Scalar::float32 : found->second;
    parameter.type = {"pixel", 16, {{"", scalar, 0, 4}}};
  } else if (type->isSamplerT()) {
    parameter.kind = ParameterKind::sampler;
  } else if (type->isOpenCLSpecificType()) {
    parameter.kind = ParameterKind::unsupported;
  } else {
    parameter.type = layoutOf(context, type);
  }
  return parameter;
}

} // namespace

std::vector<Signature> signaturesOf(ASTContext& context) {
  std::vector<Signature> signatures;
  for (const Decl* declaration : context.getTranslationUnitDecl()->decls()) {
    const auto* kernel = dyn_cast<FunctionDecl>(declaration);
    if (!kernel || !kernel->hasAttr<OpenCLKernelAttr>() || !kernel->isThisDeclarationADefinition())
      continue;
    Signature& signature = signatures.emplace_back(Signature{
        locate(context.getSourceManager(), kernel->getLocation()), kernel->getNameAsString()});
    if (const auto* size = kernel->getAttr<ReqdWorkGroupSizeAttr>())
      signature.requiredLocal = {size->getXDim(), size->getYDim(), size->getZDim()};
    signature.autorun = fpgaAttribute(*kernel, "autorun").has_value();
    signature.computeUnits =
        fpgaAttribute(*kernel, "num_compute_units").value_or(std::vector<uint64_t>());
    Usage usage(context, signature);
    usage.TraverseStmt(kernel->getBody());
    for (const ParmVarDecl* parameter : kernel->parameters()) {
      signature.parameters.push_back(describe(context, *parameter, usage));
      signature.usesGroups |= signature.parameters.back().kind == ParameterKind::local;
    }
  }
  return signatures;
}

} // namespace clscope
