// "Some work-item has written it" has a quantifier, which the solver handles badly. A proof instead
// names the writer, by inverting the write's index. A witness is one read, for which the solver
// finds that no work-item at all can be the writer.

#include "analyzers/checks/property.h"
#include "analyzers/symbolic/writer.h"

namespace clscope::analysis {
namespace {

constexpr int maxAttempts = 8;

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
      std::vector<Substitution> writers{likelyWriter(*write, byte, behaviour_, read.counters)};
      if (write->order > read.order || !read.counters.empty())
        writers.push_back(likelyWriter(*write, byte, behaviour_, {}));
      if (write->counters.size() <= read.counters.size() &&
          llvm::equal(write->counters,
                      llvm::ArrayRef(read.counters).take_front(write->counters.size())))
        writers.emplace_back();
      for (Substitution& writer : writers)
        if (unproved = unproved && !initialises(*write, writer, read, byte, behaviour_, false);
            unproved.is(0))
          return false;
    }

    return search(read, part, unproved);
  }

  /// A guard such as `if (i < n)` shows that the author expects a last group that is partly empty.
  /// Its idle work-items leave gaps, which a reduction by the others then takes in.
  bool takesInGap(const Access& read, Term byte, Term unproved, Term written) {
    auto limitsProblem = [](const Access* write) {
      return write->counters.empty() && llvm::any_of(conjunctsOf(write->guard), [](Term part) {
               return part->op == Op::atMostZero && part.has(onGroup) && part.has(onArgument);
             });
    };
    auto storesIt = [&](const Access& access) {
      return access.array == read.array && access.writes && access.order > read.order &&
             access.guard == read.guard;
    };
    auto guarded = llvm::find_if(writes_, limitsProblem);
    if (guarded == writes_.end() || llvm::none_of(behaviour_.accesses, storesIt))
      return false;
    Term fault = unproved && (*guarded)->guard;
    if (fault.has(onData | onOpaque) || solver_.check(fault) != Solver::possible)
      return false;
    Substitution example;
    for (const Node* variable : (fault + byte)->variables)
      example.set(Term(variable), solver_.valueOf(Term(variable)));
    for (const auto& [name, argument] : behaviour_.symbolicArguments)
      example.set(argument, solver_.valueOf(argument));
    Finding finding =
        findingAt(read, fault,
                  fmt::format("work-item {} reads `{}`, which no work-item has written{}",
                              nameItem(behaviour_, solver_), array_.element(solver_.valueOf(byte)),
                              nameArguments(behaviour_, solver_, fault)));
    if (solver_.check(example(written)) != Solver::never)
      return false;
    finding.severity = Severity::warning;
    outcome_.findings.push_back(std::move(finding));
    return true;
  }

  /// Takes examples of the read in turn. Each is a fault, or has a writer whose distance from the
  /// reader may serve many more.
  bool search(const Access& read, Term part, Term unproved) {
    Term byte = read.offset + part;
    std::vector<Substitution> anyone(writes_.size());
    Terms ways;
    for (auto [write, writer] : llvm::zip(writes_, anyone)) {
      for (Term id : variablesOf(*write, behaviour_))
        writer.set(id, variable(id->range, id->traits));
      ways.push_back(initialises(*write, writer, read, byte, behaviour_, true));
    }
    // A struct's padding is copied along with it, and is never written.
    bool isCopy = llvm::isa<llvm::MemIntrinsic>(read.instruction) ||
                  read.instruction->getName().contains("copyload");
    Term notPadding = !isCopy || anyOf(ways).is(0);
    Term certain =
        notPadding && Certainty(onOpaque)(read.phases[localPhase]) &&
        (anyOf(ways).is(0) ? Certainty(onOpaque)(read.guard) : certainlyMade(read, array_));

    if (takesInGap(read, byte, unproved && certain, anyOf(ways)))
      return true;
    Term untried = 1;
    for (int attempt = 0; attempt < maxAttempts; ++attempt) {
      if (!findWitness(solver_, unproved, [&] { return certain && untried; }, read, outcome_))
        return false;
      Substitution reader;
      for (Term id : llvm::concat<const Term>(read.counters, behaviour_.localId, behaviour_.groupId,
                                              llvm::ArrayRef(part)))
        reader.set(id, solver_.valueOf(id));
      int64_t place = solver_.valueOf(byte);
      Finding finding =
          findingAt(read, read.guard,
                    fmt::format("work-item {} reads `{}`, which no work-item has written",
                                nameItem(behaviour_, solver_), array_.element(place)));
      Solver::Answer written = solver_.check(reader(anyOf(ways)));
      if (written == Solver::never) {
        outcome_.findings.push_back(std::move(finding));
        return true;
      }
      if (written == Solver::gaveUp)
        break;
      untried = untried && !equal(byte, place);
      for (auto [write, writer, way] : llvm::zip(writes_, anyone, ways))
        if (solver_.valueOf(reader(way))) {
          unproved = unproved && !writesAlike(*write, writer, read, reader, byte);
          break;
        }
    }
    outcome_.giveUp(fmt::format("no write could be shown to come before the read on line {}",
                                locationOf(*read.instruction).line));
    return false;
  }

  /// Whether the byte is written by a work-item that stands to its reader as in the example.
  Term writesAlike(const Access& write, Substitution& example, const Access& read,
                   Substitution& reader, Term byte) {
    Substitution writer;
    Term exists = 1;
    for (Term id : variablesOf(write, behaviour_)) {
      Term there = solver_.valueOf(example(id)) + (reader(id) == id ? 0 : id - reader(id));
      writer.set(id, there);
      exists = exists && 0 <= there && there <= id->range.high;
    }
    return exists && initialises(write, writer, read, byte, behaviour_, false);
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
