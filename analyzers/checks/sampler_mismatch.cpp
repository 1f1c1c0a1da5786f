#include "analyzers/checks/traps.h"
#include "analyzers/frontend/diagnostics.h"

namespace clscope::analysis {
namespace {

using namespace clang;

// As opencl-c-base.h defines them.
constexpr int64_t normalizedCoordinates = 1, addressModes = 0xE, repeat = 6, linearFilter = 0x20;

void checkSamplerMismatch(const Expr& expression, TrapScope& scope) {
  StringRef builtin = builtinCalledBy(&expression);
  const auto* call = builtin.starts_with("read_image") ? cast<CallExpr>(&expression) : nullptr;
  if (!call || call->getNumArgs() < 3 || !call->getArg(1)->getType()->isSamplerT())
    return;
  const Expr* initializer = scope.originOf(call->getArg(1));
  auto value = initializer->getType()->isIntegerType()
                   ? initializer->getIntegerConstantExpr(scope.ast())
                   : std::nullopt;
  if (!value)
    return;
  int64_t flags = value->getExtValue();
  bool byIntegers = call->getArg(2)->getType()->hasIntegerRepresentation();
  const char* refused =
      flags & linearFilter && (byIntegers || builtin.ends_with("i")) ? "CLK_FILTER_LINEAR"
      : byIntegers && flags & normalizedCoordinates                  ? "CLK_NORMALIZED_COORDS_TRUE"
      : byIntegers && (flags & addressModes) >= repeat               ? "a repeating address mode"
                                                                     : nullptr;
  if (refused)
    scope
        .report("sampler-mismatch", call->getBeginLoc(),
                fmt::format("`{}`{} gives undefined values through a sampler with {}",
                            builtin.str(), byIntegers ? " with integer coordinates" : "", refused))
        .notes.push_back({locate(scope.ast().getSourceManager(), initializer->getBeginLoc()),
                          "the sampler is defined here"});
}

const Trap samplerMismatch(checkSamplerMismatch);

} // namespace
} // namespace clscope::analysis
