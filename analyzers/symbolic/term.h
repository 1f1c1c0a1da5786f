#pragma once

// Expressions over mathematical integers. Each is simplified as it is built and carries its range,
// which settles most questions before the solver is asked. Truth values are 0 and 1.

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVectorExtras.h>

#include <functional>
#include <memory>
#include <optional>

namespace clscope::analysis {

/// What a term depends on.
enum Trait : uint8_t {
  onItem = 1,
  onGroup = 2,
  onCounter = 4,
  /// An integer argument whose value is not given.
  onArgument = 8,
  /// Input that may be anything.
  onData = 16,
  /// Something determined, but not modelled. A proof must hold for all of its values, and a
  /// witness may not rely on any.
  onOpaque = 32,
  /// A placeholder for a value that a loop carries, while the loop is being sized up.
  onTrial = 64,
};

/// At either limit of int64_t, a range is open.
struct Range {
  int64_t low = INT64_MIN;
  int64_t high = INT64_MAX;
  static Range ofBits(unsigned bits);
};

struct Node;

/// Equal expressions share a node, so == compares structure.
class Term {
public:
  Term(int64_t constant = 0);
  Term(int constant) : Term(int64_t(constant)) {}
  Term(uint64_t constant) : Term(int64_t(constant)) {}
  explicit Term(const Node* node) : node_(node) {}

  const Node* operator->() const { return node_; }
  const Node* node() const { return node_; }
  bool operator==(const Term&) const = default;
  std::optional<int64_t> constant() const;
  bool is(int64_t value) const { return constant() == value; }
  bool has(unsigned traits) const;

private:
  const Node* node_;
};
using Terms = llvm::SmallVector<Term, 2>;

enum class Op : uint8_t {
  constant,
  variable,
  /// Of which nothing is known but its range, and that equal operands give equal results.
  function,
  /// `value`, plus each operand times its factor.
  sum,
  product,
  /// By `value`, rounding down.
  quotient,
  remainder,
  choice,
  atMostZero,
  isZero,
  negation,
  conjunction,
};

struct Node {
  Op op = Op::constant;
  /// A constant, a sum's constant, a divisor, or what tells variables and functions apart.
  int64_t value = 0;
  Terms operands;
  llvm::SmallVector<int64_t, 2> factors;
  Range range;
  /// Of the node itself, and with those of its operands.
  uint8_t ownTraits = 0;
  uint8_t traits = 0;
  uint32_t depth = 0;
  uint32_t serial = 0;
  /// The variables in it, arguments aside, in order of creation.
  llvm::SmallVector<const Node*, 4> variables;

  bool isTruth() const { return range.low >= 0 && range.high <= 1; }
};

inline std::optional<int64_t> Term::constant() const {
  return node_->op == Op::constant ? std::optional(node_->value) : std::nullopt;
}
inline bool Term::has(unsigned traits) const { return node_->traits & traits; }

/// Owns every term that this thread makes while it lives.
class TermArena {
public:
  TermArena();
  ~TermArena();
  struct Pool;

private:
  std::unique_ptr<Pool> pool_;
};

/// Names of functions. Those from `freshName` differ from these and from each other.
enum FunctionName : int64_t {
  nonlinearProduct = -1,
  nonlinearDivision = -2,
  variableShift = -3,
  wholeFloat = -4,
  floatBits = -5,
  overflowed = -6,
  floatOrder = -7
};
int64_t freshName();

Term variable(Range range, unsigned traits);
Term function(int64_t name, llvm::ArrayRef<Term> operands, Range range, unsigned traits);
/// A function that is not modelled: as free as its input if that is data, and otherwise opaque.
Term derived(int64_t name, llvm::ArrayRef<Term> operands, Range range);
/// A new function of just the variables in `inputs`.
Term unknownOver(llvm::ArrayRef<Term> inputs, Range range, unsigned traits = onOpaque);

Term operator+(Term a, Term b);
Term operator-(Term a, Term b);
Term operator*(Term a, Term b);
Term quotient(Term a, int64_t divisor);
Term remainder(Term a, int64_t divisor);
Term choice(Term condition, Term ifTrue, Term ifFalse);
Term minimum(Term a, Term b);
Term maximum(Term a, Term b);

Term operator<=(Term a, Term b);
inline Term operator<(Term a, Term b) { return a + 1 <= b; }
Term equal(Term a, Term b);
Term operator!(Term a);
Term allOf(llvm::ArrayRef<Term> conditions);
Term anyOf(llvm::ArrayRef<Term> conditions);
inline Term operator&&(Term a, Term b) { return allOf({a, b}); }
inline Term operator||(Term a, Term b) { return anyOf({a, b}); }

Terms conjunctsOf(Term condition);
/// Takes what all the conditions require out of each, and returns it.
Term factorOut(llvm::MutableArrayRef<Term> conditions);
/// The factor of `atom` at the top level of the term.
int64_t factorOf(Term term, Term atom);
bool mentions(Term term, Term variable);
/// Visits each node once, and its operands if `visit` returns true.
void walk(llvm::ArrayRef<Term> roots, llvm::function_ref<bool(Term)> visit);

class Substitution {
public:
  Substitution() = default;
  Substitution(Term variable, Term value) { set(variable, value); }
  /// Only before the first use.
  void set(Term variable, Term value);
  Term operator()(Term term);

private:
  llvm::DenseMap<const Node*, const Node*> results_;
  unsigned traits_ = 0;
};

/// Gives the condition under which a term's value owes nothing to the nodes that are distrusted.
class Certainty {
public:
  /// `distrusts` is asked only about nodes that have one of `traits`.
  Certainty(unsigned traits, std::function<bool(Term)> distrusts);
  /// Distrusts the variables and functions that bring in one of `traits`.
  explicit Certainty(unsigned traits);
  Term operator()(Term term);

private:
  unsigned traits_;
  std::function<bool(Term)> distrusts_;
  llvm::DenseMap<const Node*, const Node*> results_;
};

} // namespace clscope::analysis
