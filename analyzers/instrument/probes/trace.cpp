// In a sample of the work-groups, each work-item logs its branches, its addresses, and how long its
// loads and barriers take. The rest run too, so that memory is as busy as ever.

#include "analyzers/instrument/probes/probes.h"
#include "protocol/clock_code.h"

namespace clscope::instrument {
namespace {

// The layout is TraceEvent's. Logging every lane clogs a GPU's memory pipeline and would swamp the
// latencies. So they are taken in a launch of their own, with `timing` set, in which one lane of
// each warp logs. Loads are asynchronous, so one is timed up to a test of its value.
constexpr auto traceCode = R"(
_CS_INLINE bool _cs_logs(__private _cs_State* _cs) { return _cs->logged < _CS_EVENTS; }
_CS_INLINE __global uint* _cs_strip(__private _cs_State* _cs) {
  return _cs->events + 3 * _CS_EVENTS * (_cs_group() / _CS_TRACE_STRIDE * _CS_TRACES_PER_GROUP + _cs_rank());
}
_CS_INLINE void _cs_log(__private _cs_State* _cs, uint site, uint value, uint ticks) {
  if (!_cs_logs(_cs)) return;
  uint event = _cs->logged++;
  if (_cs->timing && _cs_rank() % _CS_TIMED_LANE_STRIDE) return;
  __global uint* strip = _cs_strip(_cs);
  // Not as a vector: PoCL 3 crashes on a constant one that holds a local variable's address.
  strip[3 * event] = site;
  strip[3 * event + 1] = value;
  strip[3 * event + 2] = ticks;
  strip[0] = event + 1;
}
_CS_INLINE uint _cs_ticksUntilUse(__private _cs_State* _cs, uint start, uint value) {
  if ((value ^ start) == 0x9e3779b9u) _cs->events[1] = 0;
  return _cs_ticks() - start;
}
_CS_INLINE int _cs_branch(__private _cs_State* _cs, uint site, int taken) {
  if (!_cs->timing) _cs_log(_cs, site, taken, 0);
  return taken;
}
_CS_INLINE void _cs_startTrace(__private _cs_State* _cs) {
  size_t group = _cs_group();
  bool sampled = group % _CS_TRACE_STRIDE == _CS_TRACE_STRIDE / 2 &&
                 group / _CS_TRACE_STRIDE < _CS_TRACE_GROUPS && _cs_rank() < _CS_TRACES_PER_GROUP;
  _cs->logged = sampled ? 1 : _CS_EVENTS;
  if (!sampled) return;
  uint cost = ~0u;
  for (uint i = 0; i < 4; ++i) cost = min(cost, _cs_ticksUntilUse(_cs, _cs_ticks(), i));
  _cs_strip(_cs)[2] = cost;
}
)";

constexpr auto timedLoad = R"(  if (_cs_logs(_cs)) {
    uint start = _cs_ticks();
    uint ticks = _cs_ticksUntilUse(_cs, start, *p);
    _cs_log(_cs, site, (size_t)p, ticks);
  }
)";

} // namespace

void addTraceProbe(Rewriter& rewriter) {
  static_assert(sizeof(TraceEvent) == 12);
  const GroupSample& sample = rewriter.request.traces;
  rewriter.define("EVENTS", sample.size);
  rewriter.define("TRACE_STRIDE", sample.groupStride);
  rewriter.define("TRACE_GROUPS", sample.groups);
  rewriter.define("TRACES_PER_GROUP", sample.perGroup);
  rewriter.addHidden("__global uint*", "events");
  rewriter.define("TIMED_LANE_STRIDE", rewriter.request.isCpu ? 1 : rewriter.request.threads.size);
  rewriter.addHidden("size_t", "timing");
  rewriter.addState("uint", "logged");
  rewriter.addState("uint", "arrival");
  rewriter.addCode(clockCode(rewriter.request.clock));
  rewriter.addCode(traceCode);
  rewriter.atStart(rewriter.kernel.entry, "_cs_startTrace(_cs);");

  for (const Access& access : rewriter.accesses)
    if (access.isMemory() && access.space != Space::private_ && access.form != Access::Form::copy)
      rewriter.hookOf(access).body =
          access.reads ? timedLoad : "  _cs_log(_cs, site, (size_t)p, 0);\n";
  rewriter.attachHooks();
  rewriter.kernel.forEach<Stmt>([&](const Stmt* node) {
    auto site = rewriter.findSite(node);
    if (!site)
      return;
    const Expr* expression = isa<Expr>(node) ? cast<Expr>(node) : conditionOf(node);
    if (rewriter.result.sites[*site].kind != SiteKind::barrier && expression)
      rewriter.wrap(expression, fmt::format("_cs_branch(_cs, {}, !!(", *site), "))");
    else if (expression && expression->getType()->isVoidType())
      rewriter.wrap(
          expression, "(_cs->arrival = _cs_logs(_cs) ? _cs_ticks() : 0, ",
          fmt::format(", _cs_log(_cs, {}, 0, _cs_logs(_cs) ? _cs_ticks() - _cs->arrival : 0))",
                      *site));
  });
}

} // namespace clscope::instrument
