#include "analyzers/symbolic/solver.h"

#include <z3++.h>

#include <malloc.h>
#include <sys/mman.h>
#include <unordered_map>

namespace clscope::analysis {
namespace {

constexpr unsigned stepsPerQuery = 150'000;
constexpr uint64_t stepsPerSolver = 600'000;
/// Some of Z3's nonlinear reasoning counts no steps.
constexpr unsigned millisecondsPerQuery = 5'000;

/// Shared, since making one takes longer than analysing most kernels.
struct Engine {
  Engine() {
    z3::params settings(context);
    settings.set("rlimit", stepsPerQuery);
    settings.set("timeout", millisecondsPerQuery);
    settings.set("arith.solver", 2U);
    solver.set(settings);
  }

  uint64_t stepsTaken() const {
    z3::stats statistics = solver.statistics();
    for (unsigned i = 0; i < statistics.size(); ++i)
      if (statistics.key(i) == "rlimit count")
        return statistics.is_uint(i) ? statistics.uint_value(i)
                                     : uint64_t(statistics.double_value(i));
    return 0;
  }

  z3::context context;
  z3::solver solver{context, z3::solver::simple()};
};

/// Z3 starts by clearing 17 MB, and its page faults take as long as all else on a small file.
void leaveHugePagesOnHeap() {
  constexpr size_t bytes = 18 << 20, page = 4096;
  ::mallopt(M_MMAP_THRESHOLD, bytes + 2 * page);
  ::mallopt(M_TRIM_THRESHOLD, 2 * bytes);
  void* block = std::aligned_alloc(page, bytes);
  ::madvise(block, bytes, MADV_HUGEPAGE);
  std::free(block);
}

Engine& engine() {
  static auto* shared = (leaveHugePagesOnHeap(), new Engine);
  return *shared;
}

} // namespace

struct Solver::State {
  z3::expr number(Term term) {
    z3::expr value = translate(term);
    return value.is_bool() ? z3::ite(value, integer(1), integer(0)) : value;
  }

  z3::expr truth(Term term) {
    z3::expr value = translate(term);
    return value.is_bool() ? value : value > 0;
  }

  static z3::expr integer(int64_t value) { return engine().context.int_val(value); }

  z3::expr translate(Term term) {
    if (auto found = translated.find(term.node()); found != translated.end())
      return found->second;
    return translated.emplace(term.node(), build(*term.node())).first->second;
  }

  z3::expr build(const Node& node) {
    z3::context& context = engine().context;
    z3::expr_vector parts(context);
    switch (node.op) {
    case Op::constant:
      return integer(node.value);
    case Op::variable:
    case Op::function: {
      z3::sort_vector domain(context);
      for (Term operand : node.operands) {
        parts.push_back(number(operand));
        domain.push_back(context.int_sort());
      }
      // Nonlinear products of different ranges are still one function.
      return context.function(std::to_string(node.value).c_str(), domain,
                              context.int_sort())(parts);
    }
    case Op::sum:
      parts.push_back(integer(node.value));
      for (auto [operand, factor] : llvm::zip(node.operands, node.factors))
        parts.push_back(integer(factor) * number(operand));
      return z3::sum(parts);
    case Op::product:
      return number(node.operands[0]) * number(node.operands[1]);
    case Op::quotient:
      return number(node.operands[0]) / integer(node.value);
    case Op::remainder:
      return z3::mod(number(node.operands[0]), integer(node.value));
    case Op::choice:
      return z3::ite(truth(node.operands[0]), number(node.operands[1]), number(node.operands[2]));
    case Op::atMostZero:
      return number(node.operands[0]) <= 0;
    case Op::isZero:
      return number(node.operands[0]) == 0;
    case Op::negation:
      return !truth(node.operands[0]);
    case Op::conjunction:
      for (Term operand : node.operands)
        parts.push_back(truth(operand));
      return z3::mk_and(parts);
    }
    llvm_unreachable("every operation is handled");
  }

  Answer solve(Term condition) {
    z3::solver& solver = engine().solver;
    uint64_t before = engine().stepsTaken();
    solver.push();
    solver.add(truth(condition));
    walk(condition, [&](Term term) {
      bool isUnknown = term->op == Op::variable || term->op == Op::function;
      if (isUnknown && term->range.low != INT64_MIN)
        solver.add(number(term) >= integer(term->range.low));
      if (isUnknown && term->range.high != INT64_MAX)
        solver.add(number(term) <= integer(term->range.high));
      return true;
    });
    z3::check_result result = solver.check();
    if (result == z3::sat)
      example = solver.get_model();
    solver.pop();
    uint64_t taken = uint32_t(engine().stepsTaken() - before);
    steps += result == z3::unknown ? std::max<uint64_t>(taken, stepsPerQuery) : taken;
    return result == z3::sat ? possible : result == z3::unsat ? never : gaveUp;
  }

  std::unordered_map<const Node*, z3::expr> translated;
  llvm::DenseMap<const Node*, Answer> settled;
  std::optional<z3::model> example;
  uint64_t steps = 0;
};

Solver::Solver() : state_(std::make_unique<State>()) {}
Solver::~Solver() = default;

bool Solver::exhausted() const { return state_->steps >= stepsPerSolver; }

Solver::Answer Solver::check(Term condition) {
  if (condition.is(0))
    return never;
  if (auto found = state_->settled.find(condition.node()); found != state_->settled.end())
    return found->second;
  Answer answer = exhausted() ? gaveUp : state_->solve(condition);
  if (answer != possible)
    state_->settled[condition.node()] = answer;
  return answer;
}

int64_t Solver::valueOf(Term term) {
  int64_t value = 0;
  state_->example->eval(state_->number(term), true).is_numeral_i64(value);
  return value;
}

} // namespace clscope::analysis
