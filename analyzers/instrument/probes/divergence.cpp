// A barrier that only some work-items reach can hang a GPU, and CPU drivers assume that it never
// happens. So all work-items go through every statement that holds a barrier together. One that
// would have gone elsewhere is `waiting`: it skips all else until the place where it would rejoin.
// A barrier diverges exactly if some work-items wait there while others do not.

#include "analyzers/instrument/probes/probes.h"

namespace clscope::instrument {
namespace {

// A slot is written again only after the next vote's barrier, by when all have read it.
constexpr auto divergenceCode = R"(
_CS_INLINE bool _cs_anyActive(__private _cs_State* _cs) {
  uint vote = ++_cs->votes;
  if (!_cs->waiting) _cs->ballot[vote & 1] = vote;
  barrier(CLK_LOCAL_MEM_FENCE);
  return _cs->ballot[vote & 1] == vote;
}
_CS_INLINE void _cs_meet(__private _cs_State* _cs, uint site) {
  uint waiting = _cs->waiting;
  if (_cs_anyActive(_cs) && waiting) {
    _cs->waiting = 0;
    _cs_fault(_cs, site, _CS_DIVERGENCE, 0, 0, _cs->leftAt, 0);
    _cs->waiting = waiting;
  }
}
_CS_INLINE void _cs_leave(__private _cs_State* _cs, uint until, uint site) {
  if (!_cs->waiting) { _cs->waiting = until; _cs->leftAt = site; }
}
_CS_INLINE void _cs_rejoin(__private _cs_State* _cs, uint place) {
  if (_cs->waiting == place) _cs->waiting = 0;
}
)";

class DivergenceProbe {
public:
  explicit DivergenceProbe(Rewriter& rewriter) : rewriter_(rewriter), kernel_(rewriter.kernel) {}

  bool canFollow() {
    const Stmt* obstacle = nullptr;
    kernel_.forEach<Stmt>([&](const Stmt* node) {
      const auto* logic = dyn_cast<BinaryOperator>(node);
      bool unstructured =
          isa<GotoStmt>(node) && kernel_.synchronizes(kernel_.functionOf(node)->getBody());
      if (unstructured ||
          (logic && logic->isLogicalOp() && kernel_.synchronizes(logic->getRHS())) ||
          (isa<SwitchStmt, AbstractConditionalOperator, StmtExpr, LabelStmt>(node) &&
           kernel_.synchronizes(node)))
        obstacle = node;
    });
    if (obstacle)
      rewriter_.noteUnchecked(obstacle,
                              "barriers are not checked for divergence, since one depends "
                              "on this goto, switch or operator");
    return !obstacle;
  }

  void run() {
    rewriter_.define("DIVERGENCE", int(Fault::divergence));
    rewriter_.addState("uint", "votes", "0");
    rewriter_.addState("uint", "leftAt", "0");
    rewriter_.addLocalArray("uint", "ballot", 2);
    rewriter_.atStart(kernel_.entry, "_cs_clearLocal(_cs_ballot, 2); _cs_sync();");
    rewriter_.addCode(divergenceCode);
    kernel_.forEach<CallExpr>([&](const CallExpr* call) {
      if (isCollective(call))
        rewriter_.wrap(
            call, fmt::format("(_cs_meet(_cs, {}), ", rewriter_.siteOf(call, SiteKind::barrier)),
            ")");
    });
    for (const FunctionDecl* function : kernel_.functions)
      if (kernel_.synchronizes(function->getBody()))
        followFunction(function);
    // These go last, outside whatever else surrounds a block's last statement.
    for (const auto& [last, label] : blockEnds_)
      rewriter_.surround(last, "", label);
  }

private:
  /// Names a place where work-items rejoin.
  uint32_t place(const Stmt* node, int which = 0) {
    return places_.try_emplace({node, which}, places_.size() + 1).first->second;
  }
  static std::string rejoin(uint32_t place) { return fmt::format("_cs_rejoin(_cs, {});", place); }
  std::string leave(uint32_t until, const Stmt* cause) {
    return fmt::format("_cs_leave(_cs, {}, {});", until, rewriter_.siteOf(cause));
  }

  void followFunction(const FunctionDecl* function) {
    QualType type = function->getReturnType();
    result_ = type->isVoidType()
                  ? ""
                  : rewriter_.temporary(function, spell(type), type->isRecordType() ? "{0}" : "0");
    follow(function->getBody());
    rewriter_.atEnd(function,
                    fmt::format("{} return {};", rejoin(place(function->getBody())), result_));
  }

  void follow(const Stmt* node) {
    if (const auto* declarations = dyn_cast<DeclStmt>(node);
        declarations && !kernel_.synchronizes(node)) {
      for (const Decl* declaration : declarations->decls())
        if (const auto* variable = dyn_cast<VarDecl>(declaration);
            variable && variable->hasLocalStorage() && variable->hasInit())
          guardValue(variable->getInit(), variable->getNameAsString());
    } else if (!kernel_.synchronizes(node)) {
      std::string label = fmt::format("_cs_past{}", place(node, 3));
      bool jumps = redirectJumps(node, node, label);
      rewriter_.surround(node, "if (!_cs->waiting) {", jumps ? fmt::format("}} {}:;", label) : "}");
    } else if (isa<CompoundStmt, AttributedStmt>(node)) {
      for (const Stmt* child : evaluatedChildren(node))
        follow(child);
      if (const auto* attributed = dyn_cast<AttributedStmt>(node))
        rewriter_.replace(
            node, [=, &rewriter = rewriter_] { return rewriter.textOf(attributed->getSubStmt()); });
    } else if (const auto* branch = dyn_cast<IfStmt>(node)) {
      followBranch(branch);
    } else if (isLoop(node)) {
      followLoop(node);
    } else {
      followCall(node);
    }
  }

  /// A declaration cannot be put in a block, so only its side effects are skipped.
  void guardValue(const Expr* value, const std::string& variable) {
    if (!value->HasSideEffects(kernel_.ast))
      return;
    if (isa<InitListExpr>(value)) {
      for (const Stmt* element : evaluatedChildren(value))
        guardValue(cast<Expr>(element), "");
      return;
    }
    QualType type = value->getType();
    std::string nothing = type->isRecordType()   ? variable
                          : type->isVectorType() ? fmt::format("({})0", spell(type))
                                                 : "0";
    if (!nothing.empty())
      rewriter_.wrap(value, fmt::format("(_cs->waiting ? {} : (", nothing), "))");
  }

  /// Turns each jump out of `statement` into waiting.
  bool redirectJumps(const Stmt* node, const Stmt* statement, const std::string& label) {
    bool found = false;
    for (const Stmt* child : evaluatedChildren(node))
      found |= redirectJumps(child, statement, label);
    if (!isa<BreakStmt, ContinueStmt, ReturnStmt>(node) ||
        !kernel_.synchronizes(kernel_.targetOf(node)))
      return found;
    const Stmt* cause = node;
    while (cause != statement && !isa<IfStmt>(cause))
      cause = kernel_.parentOf(cause);
    const auto* exit = dyn_cast<ReturnStmt>(node);
    std::string rest = leave(place(kernel_.targetOf(node), isa<ContinueStmt>(node)), cause) +
                       (label.empty() ? "" : " goto " + label + ";");
    rewriter_.replace(node, [=, &rewriter = rewriter_, result = result_] {
      if (!exit || !exit->getRetValue())
        return "{ " + rest + " }";
      return fmt::format("{{ {}{}({}); {} }}", result, result.empty() ? "" : " = ",
                         rewriter.textOf(exit->getRetValue()), rest);
    });
    return true;
  }

  /// A statement that calls something collective. Those that wait make the call too, which is
  /// harmless: unless all wait, and so skip it, the kernel is already at fault.
  void followCall(const Stmt* node) {
    const auto* call = dyn_cast<CallExpr>(node);
    if (call && builtinName(call).ends_with("barrier"))
      return;
    if (isa<ReturnStmt>(node))
      redirectJumps(node, node, "");
    if (!isa<DeclStmt>(node))
      return rewriter_.surround(node, "if (_cs_anyActive(_cs)) {", "}");
    const Stmt* parent = kernel_.parentOf(node);
    if (!isa<CompoundStmt>(parent))
      return;
    std::string label = fmt::format("_cs_past{}", place(node, 3));
    rewriter_.surround(node, fmt::format("if (!_cs_anyActive(_cs)) goto {};", label));
    blockEnds_.emplace_back(cast<CompoundStmt>(parent)->body_back(), label + ":;");
  }

  std::function<std::string()> test(const Stmt* node, uint32_t otherwise) {
    const Expr* condition = conditionOf(node);
    if (!condition)
      return [] { return ""; };
    const char* when = kernel_.synchronizes(condition) ? "_cs_anyActive(_cs)" : "!_cs->waiting";
    return [=, &rewriter = rewriter_, leaving = leave(otherwise, node)] {
      return fmt::format("if ({} && !({})) {}", when, rewriter.textOf(condition), leaving);
    };
  }

  void followBranch(const IfStmt* branch) {
    uint32_t otherwise = place(branch), end = place(branch, 1);
    follow(branch->getThen());
    if (branch->getElse())
      follow(branch->getElse());
    rewriter_.replace(branch, [=, &rewriter = rewriter_, test = test(branch, otherwise),
                               leaving = leave(end, branch)] {
      return fmt::format("{{ {} {} {} {} {} {} }}", test(), rewriter.textOf(branch->getThen()),
                         leaving, rejoin(otherwise),
                         branch->getElse() ? rewriter.textOf(branch->getElse()) : "", rejoin(end));
    });
  }

  void followLoop(const Stmt* loop) {
    auto children = evaluatedChildren(loop);
    const Stmt* body = isa<DoStmt>(loop) ? children.front() : children.back();
    const auto* counted = dyn_cast<ForStmt>(loop);
    follow(body);
    if (counted && isa_and_nonnull<DeclStmt>(counted->getInit()))
      follow(counted->getInit());
    uint32_t end = place(loop), next = place(loop, 1);
    rewriter_.replace(loop, [=, &rewriter = rewriter_, &kernel = kernel_, test = test(loop, end)] {
      auto clause = [&](const Stmt* part) -> std::string {
        if (!part || isa<DeclStmt>(part))
          return part ? rewriter.textOf(part) : "";
        return fmt::format("if ({}) {};",
                           kernel.synchronizes(part) ? "_cs_anyActive(_cs)" : "!_cs->waiting",
                           rewriter.textOf(part));
      };
      return fmt::format("{{ {} for (;;) {{ {} if (!_cs_anyActive(_cs)) break; {} {} {} }} {} }}",
                         clause(counted ? counted->getInit() : nullptr),
                         isa<DoStmt>(loop) ? "" : test(), rewriter.textOf(body), rejoin(next),
                         isa<DoStmt>(loop) ? test() : clause(counted ? counted->getInc() : nullptr),
                         rejoin(end));
    });
  }

  Rewriter& rewriter_;
  const Kernel& kernel_;
  std::map<std::pair<const Stmt*, int>, uint32_t> places_;
  std::vector<std::pair<const Stmt*, std::string>> blockEnds_;
  std::string result_;
};

} // namespace

void addDivergenceProbe(Rewriter& rewriter) {
  DivergenceProbe probe(rewriter);
  if (!rewriter.uniformBarriers && probe.canFollow())
    probe.run();
}

} // namespace clscope::instrument
