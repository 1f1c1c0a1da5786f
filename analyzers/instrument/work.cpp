#include "analyzers/instrument/work.h"

#include <llvm/Support/Regex.h>

namespace clscope::instrument {
namespace {

uint64_t lanesOf(QualType type) {
  const auto* vector = type->getAs<VectorType>();
  return vector ? vector->getNumElements() : 1;
}

Work operations(QualType type, uint64_t each = 1) {
  Work work;
  (type->hasFloatingRepresentation() ? work.floatOperations : work.integerOperations) =
      each * lanesOf(type);
  return work;
}

Work workOfBuiltin(const Kernel& kernel, const CallExpr* call) {
  static const llvm::Regex special(
      "^(native_|half_|fast_)?(a?(sin|cos|tan)(h|pi|2|2pi|cos)?|exp(2|10|m1)?|"
      "log(2|10|1p)?|pow[nr]?|r?sqrt|cbrt|rootn|recip|divide|erfc?|[lt]gamma(_r)?|"
      "hypot|fmod|length|distance|normalize)$"),
      noArithmetic("^(get_|v(load|store)|async_|wait_|printf|prefetch|shuffle)|barrier|fence");
  StringRef name = builtinName(call);
  if (name.starts_with("read_image"))
    return trafficOf(Space::image, kernel.sizeOf(call->getType()), true, false);
  if (name.starts_with("write_image"))
    return trafficOf(Space::image, kernel.sizeOf(call->getArg(call->getNumArgs() - 1)->getType()),
                     false, true);
  if (name.empty() || call->getNumArgs() == 0 || noArithmetic.match(name))
    return {};
  if (special.match(name))
    return {.specialOperations = lanesOf(call->getType())};
  bool twofold = name == "fma" || name == "dot" || name == "clamp" || name.starts_with("mad");
  return operations(call->getArg(0)->getType(), twofold                            ? 2
                                                : name == "mix" || name == "cross" ? 3
                                                                                   : 1);
}

} // namespace

Work workOf(const Kernel& kernel, const Stmt* node) {
  if (const auto* call = dyn_cast<CallExpr>(node))
    return workOfBuiltin(kernel, call);
  if (const auto* binary = dyn_cast<BinaryOperator>(node);
      binary && binary->getOpcode() != BO_Assign && !binary->isCommaOp() &&
      !binary->isLogicalOp() && !binary->isEvaluatable(kernel.ast))
    return operations(binary->getLHS()->getType());
  if (const auto* unary = dyn_cast<UnaryOperator>(node);
      unary && (unary->isIncrementDecrementOp() || unary->isArithmeticOp()) &&
      !unary->isEvaluatable(kernel.ast))
    return operations(unary->getType());
  return {};
}

Work trafficOf(Space space, uint64_t bytes, bool reads, bool writes) {
  static constexpr const char* names[] = {"global", "local", "constant", "private", "image"};
  Work work;
  if (reads)
    work.bytesRead[names[int(space)]] = bytes;
  if (writes)
    work.bytesWritten[names[int(space)]] = bytes;
  return work;
}

} // namespace clscope::instrument
