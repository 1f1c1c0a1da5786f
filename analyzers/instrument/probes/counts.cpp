// Counts how often each part of the kernel runs, with as few counters as possible: most counts are
// sums and differences of others.

#include "analyzers/instrument/probes/probes.h"
#include "analyzers/instrument/work.h"

#include <llvm/Support/SaveAndRestore.h>

namespace clscope::instrument {
namespace {

// A total is kept as four sums of 16 bits each, since atomics may have only 32. That needs no
// carry, and an atomic whose result is unused is several times faster on a GPU.
constexpr auto addCode = R"(
_CS_INLINE void _cs_add(volatile {} uint* sums, size_t count) {{
  if (count) atomic_add(sums, (uint)count & 0xffff);
  if (!(count >>= 16)) return;
  atomic_add(sums + 1, (uint)count & 0xffff);
  atomic_add(sums + 2, (uint)(count >> 16) & 0xffff);
  atomic_add(sums + 3, (uint)(count >> 16 >> 16));
}})";

Count operator+(Count sum, const Count& more) {
  for (int32_t term : more)
    if (auto opposite = llvm::find(sum, -term); opposite != sum.end())
      sum.erase(opposite);
    else
      sum.push_back(term);
  return sum;
}

Count operator-(const Count& whole, Count part) {
  for (int32_t& term : part)
    term = -term;
  return whole + part;
}

class CountProbe {
public:
  explicit CountProbe(Rewriter& rewriter)
      : rewriter_(rewriter), kernel_(rewriter.kernel), edits_(rewriter.request.has(Probe::counts)) {
    for (const Access& access : rewriter.accesses)
      if (access.isMemory())
        accesses_[access.operation].push_back(&access);
    kernel_.forEach<Stmt>([&](const Stmt* jump) {
      hasLabels_ |= isa<LabelStmt>(jump);
      if (isa<BreakStmt, ContinueStmt, ReturnStmt, GotoStmt, LabelStmt>(jump))
        for (const Stmt* left = jump; left != kernel_.targetOf(jump); left = kernel_.parentOf(left))
          crossed_.insert(left);
    });
  }

  void run() {
    for (const FunctionDecl* function : kernel_.functions) {
      mayRepeat_ = function != kernel_.entry || hasLabels_;
      statement(function->getBody(),
                function == kernel_.entry ? std::optional(Count{1}) : std::nullopt);
    }
    if (auto& paired = rewriter_.result.paired; paired.size() % 2 != 0)
      paired.pop_back();
    rewriter_.result.counters = counters_;
    for (auto& [key, work] : work_)
      rewriter_.result.work.push_back(std::move(work));
    if (edits_)
      addFlush();
  }

private:
  /// Gives a new counter, and the expression that raises it.
  std::pair<Count, std::string> newCounter() {
    if (!mayRepeat_)
      rewriter_.result.paired.push_back(counters_);
    std::string name = fmt::format("n{}", counters_++);
    // One thread of a CPU can pass 2^32 in seconds. One of a GPU cannot.
    if (edits_)
      rewriter_.addState(rewriter_.request.isCpu ? "size_t" : "uint", name, "0");
    return {{int32_t(counters_ + 1)}, "++_cs->" + name};
  }

  Count countEvaluations(const Expr* expression) {
    auto [count, raise] = newCounter();
    if (edits_)
      rewriter_.wrap(expression, "(" + raise + ", ", ")");
    return count;
  }

  Count countTrue(const Expr* condition) {
    auto [count, raise] = newCounter();
    if (edits_)
      rewriter_.wrap(condition, "((", ") && (" + raise + ", 1))");
    return count;
  }

  LineWork& workAt(const Stmt* node, const Count& times) {
    Location where = rewriter_.locate(node);
    return work_.try_emplace({where.file, where.line, times}, Work(), where.file, where.line, times)
        .first->second;
  }

  Site& site(uint32_t number, const Count& times) {
    Site& site = rewriter_.result.sites[number];
    site.executions = times;
    site.loop = loop_;
    return site;
  }

  /// Takes how often it is reached, if that is known, and gives how often it completes.
  std::optional<Count> statement(const Stmt* node, std::optional<Count> times) {
    if (isa<SwitchCase, LabelStmt>(node))
      return statement(evaluatedChildren(node).back(), std::nullopt);
    if (isa<CompoundStmt>(node)) {
      for (const Stmt* child : evaluatedChildren(node))
        times = statement(child, times);
      return times;
    }
    if (isa<NullStmt, DeclStmt>(node) && evaluatedChildren(node).empty())
      return times;
    if (!times) {
      auto [count, raise] = newCounter();
      if (edits_)
        rewriter_.surround(node, raise + ";");
      times = count;
    }
    if (const auto* attributed = dyn_cast<AttributedStmt>(node))
      return statement(attributed->getSubStmt(), times);
    workAt(node, *times).starts = true;

    if (const auto* branch = dyn_cast<IfStmt>(node)) {
      Count taken = decide(node, branch->getCond(), *times);
      auto afterThen = statement(branch->getThen(), taken);
      auto afterElse =
          branch->getElse() ? statement(branch->getElse(), *times - taken) : *times - taken;
      if (crossed_.contains(node))
        return afterThen && afterElse ? std::optional(*afterThen + *afterElse) : std::nullopt;
    } else if (const auto* choice = dyn_cast<SwitchStmt>(node)) {
      expression(choice->getCond(), *times);
      statement(choice->getBody(), Count());
    } else if (isLoop(node)) {
      loop(node, *times);
    } else {
      expression(node, *times);
      if (isa<BreakStmt, ContinueStmt, ReturnStmt, GotoStmt>(node))
        return Count();
    }
    return crossed_.contains(node) ? std::nullopt : times;
  }

  Count decide(const Stmt* branch, const Expr* condition, const Count& times) {
    expression(condition, times);
    Count taken = countTrue(condition);
    site(rewriter_.siteOf(isa<IfStmt>(branch) ? branch : condition, SiteKind::branch), times)
        .taken = taken;
    return taken;
  }

  void loop(const Stmt* node, const Count& entries) {
    auto children = evaluatedChildren(node);
    const Stmt* body = isa<DoStmt>(node) ? children.front() : children.back();
    const auto* counted = dyn_cast<ForStmt>(node);
    const Expr *condition = conditionOf(node), *step = counted ? counted->getInc() : nullptr;
    if (counted && counted->getInit())
      expression(counted->getInit(), entries);

    llvm::SaveAndRestore inLoop(mayRepeat_, true);
    Count taken, iterations;
    if (condition) {
      taken = countTrue(condition);
      iterations = isa<DoStmt>(node) ? entries + taken : taken;
    } else {
      auto [count, raise] = newCounter();
      if (edits_)
        rewriter_.surround(body, raise + ";");
      taken = iterations = count;
    }
    Count repeats = iterations;
    if (crossed_.contains(body) && condition)
      repeats =
          isa<DoStmt>(node) ? countEvaluations(condition) : countEvaluations(condition) - entries;
    else if (crossed_.contains(body) && step)
      repeats = countEvaluations(step);
    Count tests = !condition ? iterations : isa<DoStmt>(node) ? repeats : entries + repeats;

    uint32_t number = rewriter_.siteOf(node, SiteKind::loop);
    Site& described = site(number, tests);
    described.taken = taken;
    described.entries = entries;
    described.iterations = iterations;
    auto outer = std::exchange(loop_, number);
    if (condition) {
      workAt(condition, tests).starts = true;
      expression(condition, tests);
    }
    if (step)
      expression(step, repeats);
    statement(body, iterations);
    loop_ = outer;
  }

  void expression(const Stmt* node, const Count& times) {
    if (const auto* block = dyn_cast<StmtExpr>(node)) {
      for (const Stmt* child : block->getSubStmt()->body())
        kernel_.isStatement(child) ? void(statement(child, times)) : expression(child, times);
      return;
    }
    const auto* choice = dyn_cast<ConditionalOperator>(node);
    const auto* logic = dyn_cast<BinaryOperator>(node);
    if (choice && choice->getCond()->getType()->isScalarType() &&
        !choice->isEvaluatable(kernel_.ast)) {
      Count taken = decide(node, choice->getCond(), times);
      expression(choice->getTrueExpr(), taken);
      expression(choice->getFalseExpr(), times - taken);
    } else if (logic && logic->isLogicalOp() && logic->getType()->isScalarType() &&
               !logic->isEvaluatable(kernel_.ast)) {
      expression(logic->getLHS(), times);
      expression(logic->getRHS(), countEvaluations(logic->getRHS()));
    } else {
      for (const Stmt* child : evaluatedChildren(node))
        expression(child, times);
    }

    const auto* call = dyn_cast<CallExpr>(node);
    if (call && isCollective(call) && !builtinName(call).starts_with("async"))
      site(rewriter_.siteOf(call, SiteKind::barrier), times);
    if (Work work = workOf(kernel_, node); work != Work())
      workAt(node, times).add(work);
    for (const Access* access : accesses_.lookup(node)) {
      if (access->form == Access::Form::copy) {
        rewriter_.noteUnchecked(node, "the bytes that this copies are not counted");
        continue;
      }
      const Site& observed = site(rewriter_.siteOf(*access), times);
      workAt(access->node, times)
          .add(trafficOf(observed.space, observed.bytes, access->reads, access->writes));
    }
  }

  /// A group adds its counts up in local memory first, where all its work-items can meet to do so.
  void addFlush() {
    // Fewer than 2^16 work-items may add to one copy of the sums.
    const InstrumentRequest& request = rewriter_.request;
    uint32_t stripes = rewriter_.result.stripes =
        std::max<uint64_t>(counters_ > 1000 ? 8 : 256,
                           llvm::divideCeil(request.groupCount(), 65535 / request.groupSize()));
    rewriter_.addHidden("__global uint*", "counts");
    if (counters_ == 0)
      return;
    uint32_t sums = 4 * counters_;
    // NVIDIA's compiler adds a warp's counts up by itself, which costs less than two barriers.
    bool meets = request.clock != DeviceClock::ptx && rewriter_.uniformBarriers &&
                 4 * sums + 64 <= rewriter_.freeLocalBytes;
    rewriter_.addCode(fmt::format(addCode, meets ? "__local" : "__global"));
    std::string flush = fmt::format(
        "  __global uint* stripe = _cs->counts + (size_t)((uint)_cs_group() % {}) * {};\n", stripes,
        sums);
    const char* target = meets ? "_cs->sums" : "stripe";
    // In a short kernel on a GPU, the number of atomics decides the cost.
    const auto& paired = rewriter_.result.paired;
    for (size_t i = 0; i < paired.size(); i += 2)
      flush += fmt::format("  if (_cs->n{2} | _cs->n{3}) atomic_add({0} + {1}, (uint)(_cs->n{2} | "
                           "_cs->n{3} << 16));\n",
                           target, 4 * paired[i], paired[i], paired[i + 1]);
    for (uint32_t i = 0; i < counters_; ++i)
      if (!std::ranges::binary_search(paired, i))
        flush += fmt::format("  _cs_add({} + {}, _cs->n{});\n", target, 4 * i, i);
    if (meets) {
      rewriter_.addLocalArray("uint", "sums", sums);
      rewriter_.atStart(kernel_.entry,
                        fmt::format("_cs_clearLocal(_cs_sums, {}); _cs_sync();", sums));
      flush += fmt::format("  _cs_sync();\n  for (uint i = _cs_rank(); i < {}; i += _cs_items())\n"
                           "    if (_cs->sums[i]) atomic_add(stripe + i, _cs->sums[i]);\n",
                           sums);
    }
    rewriter_.exitCode +=
        rewriter_.addFunction("void $(__private _cs_State* _cs) {\n" + flush + "}") + "(_cs);\n";
  }

  Rewriter& rewriter_;
  const Kernel& kernel_;
  bool edits_;
  uint32_t counters_ = 0;
  bool hasLabels_ = false;
  /// Whether a work-item can come twice to the code at hand.
  bool mayRepeat_ = false;
  std::optional<uint32_t> loop_;
  llvm::DenseMap<const Stmt*, llvm::SmallVector<const Access*, 1>> accesses_;
  /// Statements that a jump leaves or enters.
  llvm::DenseSet<const Stmt*> crossed_;
  std::map<std::tuple<std::string, uint32_t, Count>, LineWork> work_;
};

} // namespace

void addCountProbe(Rewriter& rewriter) { CountProbe(rewriter).run(); }

} // namespace clscope::instrument
