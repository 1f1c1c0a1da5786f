#include "analyzers/instrument/probes/probes.h"

namespace clscope::instrument {
namespace {

void replaceCopy(Rewriter& rewriter, const Access& to, const Access& from) {
  const auto* call = cast<CallExpr>(to.operation);
  bool strided = call->getNumArgs() == 5, gathers = to.space == Space::local;
  std::string toType = spellPointer(to.type, to.space),
              fromType = spellPointer(from.type, from.space);

  std::string copy = rewriter.addFunction(fmt::format(
      "event_t $(__private _cs_State* _cs, __private uint* toOrigin, __private uint* fromOrigin, "
      "{0} to, {1} from,\n"
      "    size_t count, {2}event_t event) {{\n  _cs->copying = 1;\n"
      "  for (size_t i = _cs_rank(); i < count && !_cs->waiting; i += _cs_items())\n"
      "    *({0}){3} = *({1}){4};\n  _cs->copying = 0;\n  return event;\n}}",
      toType, fromType, strided ? "size_t stride, " : "",
      rewriter.hookCall(to, strided && !gathers ? "(to + i * stride)" : "(to + i)", "toOrigin"),
      rewriter.hookCall(from, strided && gathers ? "(from + i * stride)" : "(from + i)",
                        "fromOrigin")));
  rewriter.replace(call, [=, &rewriter, &to, &from] {
    std::string text = fmt::format("{}(_cs, {}, {}", copy, rewriter.hookOf(to).origin,
                                   rewriter.hookOf(from).origin);
    for (const Expr* argument : call->arguments())
      text += ", " + rewriter.textOf(argument);
    return text + ")";
  });
}

} // namespace

void addCopyProbe(Rewriter& rewriter) {
  rewriter.addState("uint", "copying", "0");
  for (const Access& access : rewriter.accesses)
    if (access.form == Access::Form::copy && access.writes)
      replaceCopy(rewriter, access, (&access)[1]);
  rewriter.kernel.forEach<CallExpr>([&](const CallExpr* call) {
    if (builtinName(call) != "wait_group_events")
      return;
    std::string wait = rewriter.addFunction(
        "void $(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }");
    rewriter.replace(call, [=] { return wait + "()"; });
  });
}

} // namespace clscope::instrument
