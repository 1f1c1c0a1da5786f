#include "analyzers/frontend/channels.h"
#include "analyzers/instrument/watch/design.h"

namespace clscope::instrument {
namespace {

class LineProbe {
public:
  explicit LineProbe(DesignRewriter& rewriter) : rewriter_(rewriter), program_(rewriter.program) {}

  void run() {
    for (const FunctionDecl* function : program_.functions) {
      function_ = function;
      statement(function->getBody(), std::nullopt, false);
    }
  }

private:
  /// A counter's place among its function's words.
  using Counter = std::optional<uint32_t>;

  /// Gives a new counter, and the expression that raises it.
  std::pair<uint32_t, std::string> newCounter() {
    std::string name = fmt::format("n{}", counters_++);
    rewriter_.addState("ulong " + name);
    auto& words = rewriter_.observations[function_].words;
    words.push_back({"_cs->" + name});
    return {words.size() - 1, "++_cs->" + name};
  }

  void count(const Stmt* node, uint32_t counter) {
    rewriter_.observations[function_].lines.push_back({rewriter_.locate(node), counter});
  }

  /// Whether what follows it may be reached later than it is, or less often.
  static bool interrupts(const Stmt* node) {
    const auto* call = dyn_cast<CallExpr>(node);
    return !isa<Expr, DeclStmt>(node) || (call && (helperOf(call) || asChannelCall(call))) ||
           llvm::any_of(evaluatedChildren(node), interrupts);
  }

  /// Takes the counter of the code before it, if that serves, and gives the one for the code after.
  Counter statement(const Stmt* node, Counter counter, bool inLoop) {
    auto children = evaluatedChildren(node);
    if (isa<SwitchCase, LabelStmt>(node))
      return statement(children.back(), std::nullopt, inLoop);
    if (isa<CompoundStmt>(node)) {
      for (const Stmt* child : children)
        counter = statement(child, counter, inLoop);
      return counter;
    }
    if (isa<NullStmt, DeclStmt>(node) && children.empty())
      return counter;
    if (!counter) {
      auto [made, raise] = newCounter();
      rewriter_.surround(node, raise + ";");
      counter = made;
    }
    if (isa<AttributedStmt>(node))
      return statement(children.back(), counter, inLoop);
    count(node, *counter);
    if (const auto* branch = dyn_cast<IfStmt>(node)) {
      for (const Stmt* side : {branch->getThen(), branch->getElse()})
        if (side)
          statement(side, std::nullopt, inLoop);
    } else if (isa<SwitchStmt>(node)) {
      statement(children.back(), std::nullopt, inLoop);
    } else if (isLoop(node)) {
      loop(node, isa<DoStmt>(node) ? children.front() : children.back(), inLoop);
    }
    return interrupts(node) ? std::nullopt : counter;
  }

  void loop(const Stmt* node, const Stmt* body, bool inLoop) {
    const Expr* condition = conditionOf(node);
    const auto& pragmas = rewriter_.expansion.loopPragmas;
    auto pragma = pragmas.find(rewriter_.offsetOf(node->getBeginLoc()));
    bool unrolled =
        pragma != pragmas.end() && StringRef(pragma->second).trim().ends_with("#pragma unroll");
    // Each place that reports is more hardware, so loops that will soon end are left alone.
    bool reports = !unrolled && (!inLoop || !isa<ForStmt>(node) || !condition);
    auto [counter, raise] = newCounter();
    if (reports)
      raise = fmt::format("{}, {}", rewriter_.tick(function_), raise);
    if (condition)
      rewriter_.wrap(condition, "(" + raise + ", ", ")");
    else
      rewriter_.surround(body, raise + ";");
    count(condition ? condition : node, counter);
    statement(body, condition ? Counter() : counter, inLoop || reports);
  }

  DesignRewriter& rewriter_;
  const Kernel& program_;
  const FunctionDecl* function_ = nullptr;
  uint32_t counters_ = 0;
};

} // namespace

void addLineProbe(DesignRewriter& rewriter) { LineProbe(rewriter).run(); }

} // namespace clscope::instrument
