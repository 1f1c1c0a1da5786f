// "Some work-item has written it" has a quantifier, which the solver handles badly. A proof instead
// names the writer, by inverting the write's index. A witness is one read, for which the solver
// finds that no work-item at all can be the writer.

#include "analyzers/checks/property.h"

namespace clscope::analysis {
namespace {

constexpr int maxAttempts = 6;

Terms variablesOf(const Access& access, const Behaviour& behaviour) {
  Terms variables = access.counters;
  llvm::copy_if(behaviour.localId, std::back_inserter(variables),
                [](Term id) { return !id.constant(); });
  return variables;
}

/// IDs and counters that may make the write land on `byte`, read off as digits are.
Substitution likelyWriter(const Access& write, const Access& read, Term byte,
                          const Behaviour& behaviour, bool sameIteration) {
  Terms variables = variablesOf(write, behaviour);
  std::ranges::stable_sort(variables, std::greater(),
                           [&](Term id) { return std::abs(factorOf(write.offset, id)); });
  Substitution writer, atZero;
  for (Term id : variables)
    atZero.set(id, factorOf(write.offset, id) < 0 ? id->range.high : 0);
  Term rest = byte - atZero(write.offset);
  for (Term id : variables) {
    int64_t factor = factorOf(write.offset, id);
    if (factor == 0) {
      writer.set(id, sameIteration && llvm::is_contained(read.counters, id) ? id : 0);
      continue;
    }
    Term digit = maximum(minimum(quotient(rest, std::abs(factor)), id->range.high), 0);
    writer.set(id, factor > 0 ? digit : id->range.high - digit);
    rest = rest - digit * std::abs(factor);
  }
  return writer;
}

/// Whether the write, made by `writer`, reaches the byte before the read. With `mayRace`, a write
/// by another work-item since the last barrier counts too: that is a race, and reported as one.
Term initialises(const Access& write, Substitution& writer, const Access& read, Term byte,
                 const Behaviour& behaviour, bool mayRace) {
  Term sameItem =
      allOf(llvm::map_to_vector(behaviour.localId, [&](Term id) { return equal(writer(id), id); }));
  Phase phase = write.collective ? copyPhase : localPhase;
  Term earlier = precedes(write, writer, read);
  Term isVisible = writer(write.phases[phase]) < read.phases[phase] ||
                   (write.collective ? Term(mayRace) && earlier : sameItem && earlier);
  if (mayRace && !write.collective)
    isVisible = isVisible || (!sameItem && writer(write.phases[phase]) <= read.phases[phase]);
  if (isVisible.is(0))
    return 0;
  return isVisible && writer(write.offset) <= byte && byte < writer(write.offset + write.bytes) &&
         writer(write.guard);
}

class ArrayChecker {
public:
  ArrayChecker(const Behaviour& behaviour, size_t array, Solver& solver, Outcome& outcome)
      : behaviour_(behaviour), array_(behaviour.arrays[array]), solver_(solver), outcome_(outcome) {
    for (const Access& access : behaviour.accesses) {
      if (access.array != array)
        continue;
      if (access.reads)
        reads_.push_back(&access);
      // An update of what was just read cannot be the first write.
      auto feeds = [&](const Access* read) {
        return read->offset == access.offset && read->bytes == access.bytes &&
               (read->guard && access.guard) == access.guard;
      };
      if (access.writes && llvm::none_of(reads_, feeds))
        writes_.push_back(&access);
    }
  }

  /// Stops at the first fault, since later reads mostly share its cause.
  void run() {
    for (const Access* read : reads_)
      if (solver_.exhausted())
        return outcome_.giveUp("there are more reads than the solver can decide in its time");
      else if (check(*read))
        return;
  }

private:
  bool check(const Access& read) {
    bool isPiecemeal = llvm::any_of(writes_, [&](const Access* write) {
      return write->bytes->range.low < read.bytes->range.high;
    });
    Term part = isPiecemeal ? variable({0, read.bytes->range.high - 1}, onCounter) : 0;
    Term byte = read.offset + part;
    // Reading outside the array is another rule's fault.
    Term unproved = read.guard && 0 <= byte && (array_.bytes ? byte < *array_.bytes : 1);
    for (const Access* write : writes_) {
      std::vector<Substitution> writers{likelyWriter(*write, read, byte, behaviour_, true)};
      if (write->order > read.order || !read.counters.empty())
        writers.push_back(likelyWriter(*write, read, byte, behaviour_, false));
      if (write->counters.size() <= read.counters.size() &&
          llvm::equal(write->counters,
                      llvm::ArrayRef(read.counters).take_front(write->counters.size())))
        writers.emplace_back();
      for (Substitution& writer : writers)
        if (unproved = unproved && !initialises(*write, writer, read, byte, behaviour_, false);
            unproved.is(0))
          return false;
    }

    Term anyWriter = 0;
    auto certain = [&] {
      anyWriter = possibleWriters(read, byte);
      // A struct's padding is copied along with it, and is never written.
      Term notPadding = llvm::isa<llvm::MemIntrinsic>(read.instruction) ? equal(part, 0) : 1;
      Term ofRead = anyWriter.is(0) ? Certainty(onOpaque)(read.guard) : certainlyMade(read, array_);
      return notPadding && ofRead && Certainty(onOpaque)(read.phases[localPhase]);
    };
    if (!findWitness(solver_, unproved, certain, read, outcome_))
      return false;
    unproved = unproved && certain();
    for (int attempt = 0; attempt < maxAttempts; ++attempt) {
      Substitution reader;
      for (Term id : llvm::concat<const Term>(read.counters, behaviour_.localId, behaviour_.groupId,
                                              llvm::ArrayRef(part)))
        reader.set(id, solver_.valueOf(id));
      int64_t place = solver_.valueOf(byte);
      Finding finding =
          findingAt(read, read.guard,
                    fmt::format("work-item {} reads `{}`, which no work-item has written",
                                nameItem(behaviour_, solver_), array_.element(place)));
      if (solver_.check(reader(anyWriter)) == Solver::never) {
        outcome_.findings.push_back(std::move(finding));
        return true;
      }
      // What is left unwritten tends to be at the far end.
      unproved = unproved && !equal(byte, place);
      Term farther =
          unproved &&
          Term(place / 2 +
               std::min<int64_t>(byte->range.high, array_.bytes.value_or(1 << 16)) / 2) <= byte;
      if (solver_.check(farther) != Solver::possible && solver_.check(unproved) != Solver::possible)
        break;
    }
    outcome_.giveUp(fmt::format("no write could be shown to come before the read on line {}",
                                locationOf(*read.instruction).line));
    return false;
  }

  Term possibleWriters(const Access& read, Term byte) const {
    Terms ways;
    for (const Access* write : writes_) {
      Substitution writer;
      for (Term id : variablesOf(*write, behaviour_))
        writer.set(id, variable(id->range, id->traits));
      ways.push_back(initialises(*write, writer, read, byte, behaviour_, true));
    }
    return anyOf(ways);
  }

  const Behaviour& behaviour_;
  const Array& array_;
  Solver& solver_;
  Outcome& outcome_;
  std::vector<const Access*> reads_, writes_;
};

} // namespace

Outcome checkUninitializedReads(const Kernel&, const Behaviour& behaviour) {
  Outcome outcome{.proof = "it uses no local memory"};
  Solver solver;
  for (auto [index, array] : llvm::enumerate(behaviour.arrays)) {
    if (array.memory != Memory::local)
      continue;
    outcome.proof = "local memory is written before it is read";
    // A write that was missed could be the one.
    outcome.giveUp(behaviour.untracedAccess);
    if (behaviour.untracedAccess.empty() && behaviour.unexplored.empty())
      ArrayChecker(behaviour, index, solver, outcome).run();
  }
  outcome.giveUp(behaviour.unexplored);
  return outcome;
}

} // namespace clscope::analysis
