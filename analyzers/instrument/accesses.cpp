#include "analyzers/instrument/accesses.h"

#include <clang/AST/Attr.h>
#include <llvm/Support/Regex.h>

namespace clscope::instrument {
namespace {

const Expr* arrayBehind(const Expr* base) {
  const auto* decay = dyn_cast<ImplicitCastExpr>(base->IgnoreParens());
  return decay && decay->getCastKind() == CK_ArrayToPointerDecay ? decay->getSubExpr() : nullptr;
}

/// A vector's components have no address, so goes out to the vector. `lanes` receives those that
/// are picked, or stays empty for all.
const Expr* wholeVectorOf(const Expr* lvalue, llvm::SmallVector<uint32_t>& lanes) {
  lvalue = lvalue->IgnoreParens();
  if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(lvalue);
      subscript && subscript->getBase()->getType()->isVectorType())
    return wholeVectorOf(subscript->getBase(), lanes);
  const auto* swizzle = dyn_cast<ExtVectorElementExpr>(lvalue);
  if (!swizzle)
    return lvalue;
  llvm::SmallVector<uint32_t> outer;
  const Expr* vector =
      swizzle->isArrow() ? swizzle->getBase() : wholeVectorOf(swizzle->getBase(), outer);
  swizzle->getEncodedElementAccess(lanes);
  for (uint32_t& lane : lanes)
    lane = lane < outer.size() ? outer[lane] : lane;
  return vector;
}

class Collector {
public:
  explicit Collector(const Kernel& kernel) : kernel_(kernel) {}

  void visit(const Expr* node) {
    if (const auto* load = dyn_cast<ImplicitCastExpr>(node);
        load && load->getCastKind() == CK_LValueToRValue)
      addLvalue(node, load->getSubExpr(), true, false);
    else if (const auto* binary = dyn_cast<BinaryOperator>(node);
             binary && binary->isAssignmentOp())
      addLvalue(node, binary->getLHS(), binary->isCompoundAssignmentOp(), true);
    else if (const auto* unary = dyn_cast<UnaryOperator>(node);
             unary && unary->isIncrementDecrementOp())
      addLvalue(node, unary->getSubExpr(), true, true);
    else if (const auto* call = dyn_cast<CallExpr>(node))
      addBuiltin(call, builtinName(call));
  }

  std::vector<Access> accesses;

private:
  Access& add(const Root& root, const Expr* operation, const Expr* node, QualType type, bool reads,
              bool writes) {
    Access access{root};
    access.node = node;
    access.operation = operation;
    access.type = type;
    access.space = spaceOf(type);
    access.reads = reads;
    access.writes = writes;
    access.size = kernel_.sizeOf(type);
    access.alignment = root.packed ? 1 : kernel_.ast.getTypeAlignInChars(type).getQuantity();
    const auto* vector = type->getAs<VectorType>();
    bool skipsPadding = vector && vector->getNumElements() == 3 && !writes;
    access.ranges = {{0, skipsPadding ? access.size / 4 * 3 : access.size}};
    return accesses.emplace_back(access);
  }

  void addLvalue(const Expr* operation, const Expr* lvalue, bool reads, bool writes) {
    llvm::SmallVector<uint32_t> lanes;
    const Expr* node = wholeVectorOf(lvalue, lanes);
    bool byArrow = !node->isGLValue();
    if (byArrow && !node->getType()->isPointerType())
      return;
    Root root = byArrow ? Root{.pointer = node} : rootOf(node);
    QualType type = byArrow ? node->getType()->getPointeeType() : node->getType();
    if ((!root.variable && !root.pointer) || type->isOpenCLSpecificType())
      return;
    Access& access = add(root, operation, node, type, reads, writes);
    if (byArrow)
      access.form = Access::Form::pointer;
    // A member's type does not always carry the address space of its struct.
    access.space = spaceOf(
        root.variable ? kernel_.ast.getBaseElementType(root.variable->getType())
                      : kernel_.ast.getBaseElementType(root.pointer->getType()->getPointeeType()));
    if (lanes.empty())
      return;
    uint64_t laneSize = kernel_.sizeOf(type->castAs<VectorType>()->getElementType());
    llvm::sort(lanes);
    access.ranges.clear();
    for (uint32_t lane : llvm::make_range(lanes.begin(), llvm::unique(lanes))) {
      if (access.ranges.empty() ||
          access.ranges.back().offset + access.ranges.back().size != lane * laneSize)
        access.ranges.push_back({lane * laneSize, 0});
      access.ranges.back().size += laneSize;
    }
  }

  Access& addArgument(const CallExpr* call, unsigned index, bool reads, bool writes) {
    const Expr* pointer = call->getArg(index);
    QualType pointee = pointer->getType()->getPointeeType();
    // The builtin may take a generic pointer, where the argument's space is known.
    for (const ImplicitCastExpr* cast = nullptr; (cast = dyn_cast<ImplicitCastExpr>(pointer)) &&
                                                 cast->getSubExpr()->getType()->isPointerType() &&
                                                 cast->getCastKind() != CK_LValueToRValue;)
      pointer = cast->getSubExpr();
    Access& access = add({.pointer = pointer}, call, pointer, pointee, reads, writes);
    access.form = Access::Form::pointer;
    access.space = spaceOf(pointer->getType()->getPointeeType());
    return access;
  }

  void addBuiltin(const CallExpr* call, StringRef name) {
    static const llvm::Regex vectorMove("^v(load|store)(a?)(_half)?([0-9]*)(_rt.)?$"),
        withOutput("^(fract|modf|frexp|sincos|remquo|lgamma_r)$");
    unsigned count = call->getNumArgs();
    if (llvm::SmallVector<StringRef> parts;
        name.starts_with("v") && vectorMove.match(name, &parts)) {
      Access& access = addArgument(call, count - 1, parts[1] == "load", parts[1] == "store");
      uint64_t lanes = parts[4].empty() ? 1 : std::stoi(parts[4].str());
      bool aligned = !parts[2].empty();
      access.step = call->getArg(count - 2);
      access.stride = access.size * (aligned && lanes == 3 ? 4 : lanes);
      access.alignment = aligned ? access.stride : access.size;
      access.size = access.ranges[0].size = access.size * lanes;
    } else if (name.starts_with("atom") && count > 0 &&
               call->getArg(0)->getType()->isPointerType()) {
      bool overwrites = name.contains("store") || name.contains("init") || name.contains("clear") ||
                        name.ends_with("_xchg") || name.starts_with("atomic_exchange");
      addArgument(call, 0, !overwrites, !name.contains("load")).atomic = true;
      if (name.starts_with("atomic_compare_exchange"))
        addArgument(call, 1, true, true);
    } else if (name.starts_with("async_work_group_") && count <= 5) {
      addArgument(call, 0, false, true).form = Access::Form::copy;
      addArgument(call, 1, true, false).form = Access::Form::copy;
    } else if (!name.empty() && withOutput.match(name)) {
      addArgument(call, count - 1, false, true);
    }
  }

  const Kernel& kernel_;
};

} // namespace

Root rootOf(const Expr* lvalue) {
  Root root;
  for (const Expr* next = lvalue; next;) {
    const Expr* node = std::exchange(next, nullptr)->IgnoreParens();
    if (const auto* member = dyn_cast<MemberExpr>(node)) {
      const auto* field = cast<FieldDecl>(member->getMemberDecl());
      root.packed |= field->hasAttr<PackedAttr>() || field->getParent()->hasAttr<PackedAttr>() ||
                     field->getParent()->hasAttr<MaxFieldAlignmentAttr>();
      (member->isArrow() ? root.pointer : next) = member->getBase();
    } else if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(node)) {
      next = arrayBehind(subscript->getBase());
      if (next)
        root.subscripts.push_back(subscript);
      else
        root.pointer = subscript->getBase();
    } else if (const auto* unary = dyn_cast<UnaryOperator>(node);
               unary && unary->getOpcode() == UO_Deref) {
      root.pointer = unary->getSubExpr();
    } else if (const auto* name = dyn_cast<DeclRefExpr>(node)) {
      root.variable = dyn_cast<VarDecl>(name->getDecl());
    }
  }
  return root;
}

uint64_t Access::bytesMeant() const {
  uint64_t bytes = 0;
  for (const Range& range : ranges)
    bytes += range.size;
  return bytes;
}

std::vector<Access> accessesOf(const Kernel& kernel) {
  Collector collector(kernel);
  kernel.forEach<Expr>([&](const Expr* node) { collector.visit(node); });
  return std::move(collector.accesses);
}

} // namespace clscope::instrument
