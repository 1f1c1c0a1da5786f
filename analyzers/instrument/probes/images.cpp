#include "analyzers/instrument/probes/probes.h"

namespace clscope::instrument {
namespace {

/// Whether the sampler leaves a read outside the image undefined. Unset if that is not known.
std::optional<bool> isUnaddressed(const Rewriter& rewriter, const Expr* sampler) {
  sampler = sampler->IgnoreParenImpCasts();
  const auto* name = dyn_cast<DeclRefExpr>(sampler);
  const auto* variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  if (variable && variable->hasInit())
    return isUnaddressed(rewriter, variable->getInit());
  const auto* parameter = dyn_cast_or_null<ParmVarDecl>(variable);
  if (!parameter) {
    // In Clang's header these are the bits of the addressing mode and of normalized coordinates.
    auto flags = rewriter.kernel.constantOf(sampler);
    return flags ? std::optional((*flags & 0xF) == 0) : std::nullopt;
  }
  if (parameter->getDeclContext() == rewriter.kernel.entry)
    return rewriter.request.arguments.at(parameter->getFunctionScopeIndex()).unaddressed;
  std::set<std::optional<bool>> answers;
  rewriter.kernel.forEach<CallExpr>([&](const CallExpr* call) {
    if (helperOf(call) == parameter->getDeclContext())
      answers.insert(isUnaddressed(rewriter, call->getArg(parameter->getFunctionScopeIndex())));
  });
  return answers.size() == 1 ? *answers.begin() : std::nullopt;
}

void checkCoordinate(Rewriter& rewriter, const CallExpr* call, const Expr* coordinate) {
  std::string imageType =
      call->getArg(0)->getType().getCanonicalType().getUnqualifiedType().getAsString();
  StringRef kind = imageType;
  std::vector<const char*> sizes{"width"};
  if (!kind.contains("image1d"))
    sizes.push_back("height");
  if (kind.contains("image3d"))
    sizes.push_back("depth");
  if (kind.contains("array"))
    sizes.push_back("array_size");

  std::string type = spell(coordinate->getType()), body;
  for (auto [axis, size] : llvm::enumerate(sizes)) {
    std::string lane = coordinate->getType()->isVectorType() ? fmt::format("at.s{}", axis) : "at";
    std::string bound = fmt::format("(int)get_image_{}(image)", size);
    body += fmt::format("  if (!({0} >= 0 && {0} < {1})) {{ {2}; {0} = 0; }}\n", lane, bound,
                        faultCall(Fault::index, "0", "(int)" + lane, bound));
  }
  uint32_t site = rewriter.siteOf(call);
  rewriter.result.sites[site].space = Space::image;
  (builtinName(call).starts_with("write") ? rewriter.result.sites[site].writes
                                          : rewriter.result.sites[site].reads) = true;
  std::string check = rewriter.addFunction(fmt::format(
      "{0} $(__private _cs_State* _cs, uint site, {1} image, {0} at) {{\n{2}  return at;\n}}", type,
      kind.drop_front(kind.starts_with("__private ") ? 10 : 0).str(), body));
  rewriter.wrap(
      coordinate,
      fmt::format("{}(_cs, {}, {}, (", check, site, rewriter.originalTextOf(call->getArg(0))),
      "))");
}

} // namespace

void addImageProbe(Rewriter& rewriter) {
  rewriter.kernel.forEach<CallExpr>([&](const CallExpr* call) {
    StringRef name = builtinName(call);
    if (!name.starts_with("read_image") && !name.starts_with("write_image"))
      return;
    if (name.starts_with("write") && rewriter.request.has(Probe::shadow))
      rewriter.noteUnchecked(call, "races on images are not checked");
    if (!call->getArg(1)->getType()->isSamplerT())
      return checkCoordinate(rewriter, call, call->getArg(1));
    if (auto unaddressed = isUnaddressed(rewriter, call->getArg(1)); !unaddressed)
      rewriter.noteUnchecked(call, "this read is not checked, since its sampler is not known");
    else if (*unaddressed)
      checkCoordinate(rewriter, call, call->getArg(2));
  });
}

} // namespace clscope::instrument
