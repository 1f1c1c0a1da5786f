// A loop whose variables step evenly is summarised by one iteration with a symbolic counter. One
// that halves or doubles its way to the end, as a tree reduction does, is short and is unrolled.

#include "analyzers/symbolic/arithmetic.h"
#include "analyzers/symbolic/executor.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/SaveAndRestore.h>

namespace clscope::analysis {

using namespace llvm;

namespace {

constexpr int64_t endless = 1L << 31;
constexpr uint64_t longestUnrolling = 34;
constexpr size_t stepsForUnrolling = 150'000;

bool anyInstruction(const Loop& loop, function_ref<bool(const Instruction&)> test) {
  return any_of(loop.blocks(), [&](const BasicBlock* block) { return any_of(*block, test); });
}

bool calls(const Loop& loop, BuiltinCall::Kind kind) {
  return anyInstruction(loop, [&](const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    return call && BuiltinCall(*call).kind == kind;
  });
}

/// The first value of the counter at which the condition fails, if that has a closed form.
std::optional<Term> firstFailure(Term condition, Term counter) {
  if (!mentions(condition, counter))
    return choice(condition, endless, 0);
  bool isUnequal = condition->op == Op::negation && condition->operands[0]->op == Op::isZero;
  if (!isUnequal && condition->op != Op::atMostZero)
    return std::nullopt;
  Term sum = (isUnequal ? condition->operands[0] : condition)->operands[0];
  int64_t slope = factorOf(sum, counter);
  Term start = sum - counter * slope;
  if (mentions(start, counter))
    return std::nullopt;
  if (isUnequal) {
    Term distance = slope > 0 ? 0 - start : start;
    return choice(0 <= distance && equal(remainder(distance, std::abs(slope)), 0),
                  quotient(distance, std::abs(slope)), endless);
  }
  return slope < 0 ? choice(start <= 0, endless, 0) : maximum(quotient(0 - start, slope) + 1, 0);
}

} // namespace

/// What a trial iteration, with placeholders for the carried values, reveals.
struct Executor::LoopShape {
  struct Carried {
    Term first, placeholder, next;
    /// Set if it changes by the same amount in every iteration.
    std::optional<Term> step;
    /// Null for a phase.
    const PHINode* phi = nullptr;
  };

  /// `terms` with the first and next values of the placeholders in them, transitively, and with
  /// those placeholders taken out.
  Terms inputsOf(Terms terms) const {
    std::vector<bool> added(carried.size());
    for (size_t i = 0; i < terms.size(); ++i)
      for (auto [index, value] : enumerate(carried))
        if (!added[index] && mentions(terms[i], value.placeholder)) {
          added[index] = true;
          terms.append({value.first, value.next});
        }
    Terms inputs;
    walk(terms, [&](Term term) {
      auto isPlaceholder = [&](const Carried& value) { return value.placeholder == term; };
      if (term->ownTraits && term != counter && none_of(carried, isPlaceholder))
        inputs.push_back(term->op == Op::variable ? term : function(0, {}, {}, term->ownTraits));
      return true;
    });
    return inputs;
  }

  unsigned traitsOf(Term term) const {
    unsigned traits = 0;
    for (Term input : inputsOf({term}))
      traits |= input->traits;
    return traits;
  }

  bool varies(Term term) const {
    return mentions(term, counter) ||
           any_of(carried, [&](const Carried& value) { return mentions(term, value.placeholder); });
  }

  std::vector<Carried> carried;
  Term counter;
  /// The conditions for going round again: those with a closed form, in terms of the counter, and
  /// the others, in terms of the placeholders.
  Terms regular, irregular;
  /// The iteration in which a regular condition ends the loop.
  Term last = endless;
};

Executor::Iteration Executor::runIteration(const Loop& loop, const Edge& entry) {
  SaveAndRestore inside(context_, context_ && entry.guard);
  return runRegion(&loop, {entry.to, 1, entry.carried});
}

Executor::LoopShape Executor::sizeUp(const Loop& loop, const Edge& entry) {
  LoopShape shape{.counter = variable({0, endless}, onCounter | onTrial)};
  for (Term first : entry.carried)
    shape.carried.push_back({first, variable({}, onTrial), first});
  Edge trial{entry.to, 1};
  auto* value = shape.carried.data() + phases_.size();
  for (const PHINode& phi : entry.to->phis()) {
    SmallVector<const Value*> arrays;
    if (phi.getType()->isPointerTy())
      getUnderlyingObjects(&phi, arrays, nullptr, 0);
    if (arrays.size() == 1 && value->first.constant())
      value->placeholder = value->first;
    for (unsigned lane = 0; lane < termCount(phi.getType()); ++lane)
      value++->phi = &phi;
  }
  for (const auto& carried : shape.carried)
    trial.carried.push_back(carried.placeholder);

  SaveAndRestore quiet(trial_, true);
  counters_.push_back(shape.counter);
  std::optional<Edge> next = runIteration(loop, trial).next;
  counters_.pop_back();
  if (!next) {
    shape.last = 0;
    next = Edge{entry.to, 1, trial.carried};
  }

  Substitution closedForms;
  for (auto [carried, after] : zip(shape.carried, next->carried)) {
    carried.next = after;
    if (carried.placeholder == carried.first) {
      carried.placeholder = variable({}, onTrial);
      carried.step = 0;
    }
  }
  // A value that never changes may be another's step.
  Substitution constants;
  for (auto& carried : shape.carried)
    if (carried.next == carried.placeholder)
      constants.set(carried.placeholder, carried.first);
  for (auto& carried : shape.carried) {
    if (Term step = constants(carried.next - carried.placeholder);
        !carried.step && !shape.varies(step))
      carried.step = step;
    if (carried.step)
      closedForms.set(carried.placeholder, carried.first + shape.counter * *carried.step);
  }
  for (Term condition : conjunctsOf(next->guard)) {
    Term closed = closedForms(condition);
    auto failure = firstFailure(closed, shape.counter);
    if (failure && !shape.varies(*failure)) {
      shape.regular.push_back(closed);
      shape.last = minimum(shape.last, *failure);
    } else {
      shape.irregular.push_back(condition);
    }
  }
  return shape;
}

uint64_t Executor::iterationsToUnroll(const Loop& loop, const LoopShape& shape) {
  auto bound = uint64_t(shape.last->range.high) + 1;
  bool isShort = bound * unrolled_ <= 2 * longestUnrolling && bound <= longestUnrolling;
  for (Term condition : shape.irregular) {
    unsigned traits = shape.traitsOf(condition);
    if (!(traits & ~onItem) && (bound > longestUnrolling || isShort) &&
        unrolled_ <= longestUnrolling * longestUnrolling)
      return longestUnrolling;
    if (traits & onArgument && !(traits & (onData | onOpaque)) && !trial_)
      result_.undecidedLoops.append(shape.inputsOf({condition}));
  }
  auto isUneven = [&](const LoopShape::Carried& value) {
    return !value.step && (!value.phi || !value.phi->getType()->isFPOrFPVectorTy()) &&
           !(shape.traitsOf(value.placeholder) & (onData | onOpaque));
  };
  auto shiftsByVariable = [](const Instruction& instruction) {
    return instruction.isShift() && !isa<Constant>(instruction.getOperand(1));
  };
  if (isShort && (!shape.irregular.empty() || any_of(shape.carried, isUneven) ||
                  anyInstruction(loop, shiftsByVariable)))
    return bound;
  // A summary's first iteration is exact. With one more, a race between two of them can be shown.
  bool isInexact = !shape.irregular.empty() || any_of(shape.carried, isUneven);
  return isInexact && unrolled_ == 1 && calls(loop, BuiltinCall::barrier) ? 1 : 0;
}

void Executor::noteTrips(const Loop& loop, std::optional<uint64_t> trips) {
  if (trial_)
    return;
  auto& known = result_.trips.try_emplace(&loop, 0).first->second;
  known = known && trips ? std::max(known, trips) : std::nullopt;
}

Executor::Edges Executor::runLoop(const Loop& loop, Edge entry) {
  forgetWhatLoopWrites(loop);
  LoopShape shape = sizeUp(loop, entry);
  uint64_t planned = iterationsToUnroll(loop, shape);
  Edges exits;
  bool ended = false;
  uint64_t done = 0;
  for (; !ended && done < planned && steps_ < stepsForUnrolling; ++done) {
    SaveAndRestore deeper(unrolled_, unrolled_ * std::min<uint64_t>(planned + 1, 8));
    Iteration iteration = runIteration(loop, entry);
    for (Edge& exit : iteration.exits)
      exits.push_back({exit.to, entry.guard && exit.guard, exit.carried});
    if (iteration.next)
      entry = {entry.to, entry.guard && iteration.next->guard, iteration.next->carried};
    ended = !iteration.next || entry.guard.is(0);
  }
  if (ended) {
    noteTrips(loop, done - int(!loop.isRotatedForm()));
  } else {
    if (done > 0) {
      noteTrips(loop, std::nullopt);
      shape = sizeUp(loop, entry);
    }
    append_range(exits, summarize(loop, entry, shape));
  }
  maybeLocked_ |= !shape.irregular.empty() && calls(loop, BuiltinCall::atomic);
  return exits;
}

Executor::Edges Executor::summarize(const Loop& loop, const Edge& entry, const LoopShape& shape) {
  int64_t most = std::min(shape.last->range.high, endless);
  bool isCounted =
      most < endless && (most <= 4096 || !shape.last.has(onArgument | onData | onOpaque));
  std::optional<uint64_t> trips;
  if (isCounted)
    trips = most + int(loop.isRotatedForm());
  noteTrips(loop, trips);

  Term counter = variable({0, most}, onCounter);
  Term isFirst = counter <= 0;
  Substitution first(shape.counter, 0), previous(shape.counter, counter - 1);
  Term goesOn = 1;
  for (Term condition : shape.regular)
    goesOn = goesOn && (condition->op == Op::negation ? counter <= shape.last
                                                      : first(condition) && previous(condition));
  Term last = shape.last;
  if (!shape.irregular.empty()) {
    last = minimum(last, unknownOver(shape.inputsOf(shape.irregular), {0, most}));
    goesOn = goesOn && counter <= last;
  }

  result_.lastIterations[counter.node()] = last.node();

  Edge start{entry.to, entry.guard && (isFirst || goesOn)};
  for (const auto& value : shape.carried) {
    Type* type = value.phi ? value.phi->getType() : nullptr;
    if (value.step) {
      Term now = value.first + counter * *value.step;
      bool mayWrap =
          type && type->isIntOrIntVectorTy() && none_of(value.phi->operands(), [](const Use& use) {
            const auto* sum = dyn_cast<OverflowingBinaryOperator>(use);
            return sum && sum->hasNoSignedWrap();
          });
      start.carried.push_back(mayWrap ? wrapped(now, type->getScalarSizeInBits()) : now);
      continue;
    }
    Terms inputs = shape.inputsOf({value.placeholder});
    inputs.push_back(counter);
    bool isData = type && type->isFPOrFPVectorTy() && shape.traitsOf(value.placeholder) & onData;
    Term later = type ? unknownOver(inputs, rangeOf(type), isData ? onData : onOpaque)
                      : value.first + unknownOver(inputs, {0, endless});
    start.carried.push_back(choice(isFirst, value.first, later));
  }

  SaveAndRestore repeated(repeats_, SaturatingMultiply(repeats_, trips.value_or(1)));
  counters_.push_back(counter);
  Edges exits = runIteration(loop, start).exits;
  counters_.pop_back();
  Substitution atEnd(counter, last);
  for (Edge& exit : exits) {
    exit.guard = exits.size() == 1 ? entry.guard : entry.guard && atEnd(exit.guard);
    for (Term& value : exit.carried)
      value = atEnd(value);
  }
  return exits;
}

} // namespace clscope::analysis
