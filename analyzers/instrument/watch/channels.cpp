// No builtin gives a channel's depth. So beside each channel runs another, on which the writer
// tells of each item; the reader empties that one before it reads, and keeps the difference.

#include "analyzers/frontend/channels.h"

#include "analyzers/frontend/fpga.h"
#include "analyzers/instrument/spell.h"
#include "analyzers/instrument/watch/design.h"

#include <set>

namespace clscope::instrument {
namespace {

constexpr uint64_t mostRecords = 4096;

/// Replaces a call. Operands are evaluated first, into names of their own, as they may hold calls.
std::string codeFor(const DesignRewriter& rewriter, const ChannelCall& call, const Tap& tap,
                    const std::string& type) {
  std::string operands, channel = tap.channel, element = "0";
  for (auto [i, index, size] : llvm::enumerate(call.indices, tap.shape)) {
    operands +=
        fmt::format("const uint _cs_index{}_{} = ({}); ", i, tap.number, rewriter.textOf(index));
    channel += fmt::format("[_cs_index{}_{}]", i, tap.number);
    element = fmt::format("({}) * {} + _cs_index{}_{}", element, size, i, tap.number);
  }
  std::string item = fmt::format("_cs_item{}", tap.number);
  operands += tap.write
                  ? fmt::format("{} {} = ({});", type, item, rewriter.textOf(call.call->getArg(1)))
                  : fmt::format("{} {};", type, item);

  std::string attempt, gauge;
  if (tap.write) {
    attempt =
        fmt::format("_cs_ok = {}({}, {});", rewriter.builtin("write_channel_nb"), channel, item);
    gauge = "if ({write}(_cs_gauge_{name}[_cs_at], ++_cs->untold_{name}[_cs_at])) "
            "_cs->untold_{name}[_cs_at] = 0;";
  } else {
    attempt =
        fmt::format("{} = {}({}, &_cs_ok);", item, rewriter.builtin("read_channel_nb"), channel);
    if (tap.gauged)
      attempt.insert(
          0, fmt::format("do {{ ushort _cs_told = {0}(_cs_gauge_{1}[_cs_at], &_cs_ok); "
                         "if (_cs_ok) _cs->held_{1}[_cs_at] += _cs_told; }} while (_cs_ok);\n",
                         rewriter.builtin("read_channel_nb"), tap.channel));
    gauge = "uint _cs_depth = _cs->held_{name}[_cs_at] > 1 ? _cs->held_{name}[_cs_at] : 1; "
            "--_cs->held_{name}[_cs_at];\n"
            "{record}.depthSum += _cs_depth; if (_cs_depth > {record}.greatestDepth) "
            "{record}.greatestDepth = _cs_depth;";
  }
  std::string record = fmt::format("_cs->tap{}[{}]", tap.number, tap.records > 1 ? "_cs_at" : "0");
  gauge = fmt::format(fmt::runtime(tap.gauged ? gauge : ""),
                      fmt::arg("write", rewriter.builtin("write_channel_nb")),
                      fmt::arg("name", tap.channel), fmt::arg("record", record));
  std::string result = tap.write      ? (tap.blocking ? "(void)0" : "_cs_ok")
                       : tap.blocking ? item
                                      : fmt::format("*({}) = _cs_ok; {}",
                                                    rewriter.textOf(call.call->getArg(1)), item);
  return fmt::format(R"(({{ {operands}
const uint _cs_at = {element}; bool _cs_ok; {record}.element = _cs_at + 1;
do {{
{attempt}
if (!_cs_ok) {{ ++{record}.stalls; _cs->waits = (ulong){number} << 32 | _cs_at; {tick}; _cs_rest(_cs, {blocking}); }}
}} while ({blocking} && !_cs_ok);
if (_cs_ok) {{ ++{record}.items; _cs->waits = _cs->idle = 0;
{gauge} }}
{result}; }}))",
                     fmt::arg("operands", operands), fmt::arg("element", element),
                     fmt::arg("record", record), fmt::arg("attempt", attempt),
                     fmt::arg("number", tap.number),
                     fmt::arg("tick", rewriter.tick(rewriter.program.functionOf(call.call))),
                     fmt::arg("blocking", int(tap.blocking)), fmt::arg("gauge", gauge),
                     fmt::arg("result", result));
}

class ChannelProbe {
public:
  explicit ChannelProbe(DesignRewriter& rewriter)
      : rewriter_(rewriter), program_(rewriter.program) {
    program_.forEach<DeclRefExpr>([&](const DeclRefExpr* use) {
      const auto* read = dyn_cast<ImplicitCastExpr>(program_.parentOf(use));
      if (!read || read->getCastKind() != CK_LValueToRValue)
        mayChange_.insert(use->getDecl());
    });
    program_.forEach<CallExpr>([&](const CallExpr* node) {
      auto call = asChannelCall(node);
      if (call && (!call->channel || isa<ParmVarDecl>(call->channel)))
        refuse(fmt::format("line {} does not name its channel", rewriter.locate(node).line));
      if (call)
        (call->write ? written_ : read_).insert(calls_.emplace_back(*call).channel);
    });
  }

  void run() {
    for (auto [index, call] : llvm::enumerate(calls_))
      addTap(call, index + 1);
  }

private:
  /// Whether it has one value for as long as a replica lives.
  bool isFixed(const Stmt* node) const {
    if (const auto* call = dyn_cast<CallExpr>(node))
      return builtinName(call) == "get_compute_id" && isFixed(call->getArg(0));
    if (const auto* use = dyn_cast<DeclRefExpr>(node); use && !program_.constantOf(use)) {
      const auto* variable = dyn_cast<VarDecl>(use->getDecl());
      return variable && variable->hasLocalStorage() && variable->hasInit() &&
             !mayChange_.contains(variable) &&
             variable->getInit()->getEndLoc() < use->getLocation() && isFixed(variable->getInit());
    }
    return llvm::all_of(evaluatedChildren(node), [&](const Stmt* child) { return isFixed(child); });
  }

  Tap describe(const ChannelCall& call, uint32_t number) const {
    Tap tap{rewriter_.locate(call.call), number, call.channel->getNameAsString()};
    for (QualType type = call.channel->getType();
         const auto* array = program_.ast.getAsConstantArrayType(type);
         type = array->getElementType())
      tap.shape.push_back(array->getZExtSize());
    if (auto depth = fpgaAttribute(*call.channel, "depth"); depth && !depth->empty())
      tap.depth = depth->front();
    tap.io = fpgaAttributeText(*call.channel, "io").has_value();
    tap.write = call.write;
    tap.blocking = call.blocking;
    tap.gauged = written_.contains(call.channel) && read_.contains(call.channel);
    tap.element = 0;
    for (auto [index, size] : llvm::zip(call.indices, tap.shape)) {
      auto constant = program_.constantOf(index);
      tap.element =
          tap.element && constant ? std::optional(*tap.element * size + *constant) : std::nullopt;
    }
    if (!llvm::all_of(call.indices, [&](const Expr* index) { return isFixed(index); }))
      tap.records = elementsIn(tap.shape);
    if (tap.records > mostRecords)
      refuse(fmt::format("line {} chooses among over {} channels", tap.line, mostRecords));
    return tap;
  }

  void addGauge(const Tap& tap) {
    if (!gauged_.insert(tap.channel).second)
      return;
    rewriter_.addDeclaration(
        fmt::format("channel ushort _cs_gauge_{}[{}] __attribute__((depth({})));", tap.channel,
                    elementsIn(tap.shape), tap.depth.value_or(256) + 16));
    rewriter_.addState(fmt::format("int held_{}[{}]", tap.channel, elementsIn(tap.shape)));
    rewriter_.addState(fmt::format("ushort untold_{}[{}]", tap.channel, elementsIn(tap.shape)));
  }

  void addTap(const ChannelCall& call, uint32_t number) {
    Observations& found = rewriter_.observations[program_.functionOf(call.call)];
    Tap& tap = found.taps.emplace_back(describe(call, number));
    tap.word = found.words.size();
    rewriter_.addState(fmt::format(
        "struct {{ ulong items, stalls, depthSum; uint greatestDepth, element; }} tap{}[{}]",
        number, tap.records));
    using enum Word::Join;
    for (uint32_t i = 0; i < tap.records; ++i)
      for (auto [field, join] : {std::pair{"items", sum},
                                 {"stalls", sum},
                                 {"depthSum", sum},
                                 {"greatestDepth", greatest},
                                 {"element", greatest}})
        found.words.push_back({fmt::format("_cs->tap{}[{}].{}", number, i, field), join});
    if (tap.gauged)
      addGauge(tap);
    if (tap.gauged && !tap.write)
      found.kept["held_" + tap.channel] = elementsIn(tap.shape);
    std::string type = spell(channelItemType(call.channel->getType()));
    if (type.empty())
      refuse(fmt::format("the items of {} have a type with no name", tap.channel));
    rewriter_.replace(call.call,
                      [=, &rewriter = rewriter_] { return codeFor(rewriter, call, tap, type); });
  }

  DesignRewriter& rewriter_;
  const Kernel& program_;
  std::vector<ChannelCall> calls_;
  llvm::DenseSet<const Decl*> written_, read_, mayChange_;
  std::set<std::string> gauged_;
};

} // namespace

void addChannelProbe(DesignRewriter& rewriter) { ChannelProbe(rewriter).run(); }

} // namespace clscope::instrument
