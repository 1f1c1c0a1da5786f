#include "analyzers/checks/design.h"

#include "analyzers/symbolic/solver.h"

#include <numeric>

namespace clscope::analysis {
namespace {

constexpr size_t maxCombinations = 4096, maxTransfers = 50'000;

using Values = std::vector<std::pair<Term, Term>>;

/// `fixed`, with each way of giving values to the other variables. None if there are too many.
std::vector<Values> combinations(const Values& fixed, llvm::ArrayRef<Term> variables) {
  std::vector<Values> all{fixed};
  for (Term variable : variables) {
    if (variable.constant() || llvm::is_contained(llvm::make_first_range(fixed), variable))
      continue;
    if (variable->range.high >= int64_t(maxCombinations / all.size()))
      return {};
    for (const Values& earlier : std::exchange(all, {}))
      for (int64_t value = 0; value <= variable->range.high; ++value)
        all.emplace_back(earlier).emplace_back(variable, value);
  }
  return all;
}

Substitution substitutionOf(const Values& values) {
  Substitution substitution;
  for (auto [variable, value] : values)
    substitution.set(variable, value);
  return substitution;
}

/// Reads the traffic of one kernel off its behaviour.
class TrafficReader {
public:
  TrafficReader(const Kernel& kernel, const Behaviour& behaviour, Design& design)
      : kernel_(kernel), behaviour_(behaviour), design_(design) {}

  void addTransfers() {
    std::vector<Values> copies = combinations({}, behaviour_.computeId);
    design_.isComplete &= !copies.empty();
    for (const Values& copy : copies)
      for (const ChannelUse& use : behaviour_.channelUses) {
        if (design_.transfers.size() > maxTransfers) {
          design_.isComplete = false;
          return;
        }
        Terms indices = llvm::map_to_vector<2>(use.element->variables,
                                               [](const Node* node) { return Term(node); });
        std::vector<Values> cases = combinations(copy, indices);
        for (const Values& values : cases.empty() ? std::vector(1, copy) : cases)
          addTransfer(use, values, makerOf(copy));
      }
  }

  void addCounts() {
    const Signature& signature = kernel_.signature;
    const auto& global = kernel_.facts.global;
    // An autorun kernel starts again whenever it ends.
    bool isKnown = !signature.autorun &&
                   (!global.empty() ||
                    (!signature.usesIds && llvm::all_of(signature.requiredLocal,
                                                        [](uint64_t side) { return side == 1; })));
    uint64_t items = std::reduce(global.begin(), global.end(), uint64_t(1), std::multiplies());
    std::set<const llvm::Instruction*> seen;
    for (const ChannelUse& use : behaviour_.channelUses) {
      auto& count =
          design_.counts.try_emplace({channelOf(use), use.write}, ItemCount()).first->second;
      std::optional<Term> times = count && isKnown && use.blocking ? timesOf(use) : std::nullopt;
      if (!times || !addTo(*count, *times * items))
        count.reset();
      else
        count->repeats |=
            items > 1 || !use.counters.empty() || !seen.insert(use.instruction).second;
    }
  }

private:
  size_t channelOf(const ChannelUse& use) const {
    return std::ranges::find(design_.channels, behaviour_.arrays[use.array].name,
                             &FpgaChannel::name) -
           design_.channels.begin();
  }

  std::string makerOf(const Values& copy) const {
    std::string name = "`" + kernel_.signature.name + "`";
    auto id = llvm::map_to_vector(copy, [](const auto& value) { return value.second->value; });
    return id.empty() ? name : fmt::format("copy {} of {}", fmt::join(id, ","), name);
  }

  bool canHold(Term condition) {
    auto [known, isNew] = canHold_.try_emplace(condition.node());
    if (isNew)
      known->second = condition.is(1) || solver_.check(condition) != Solver::never;
    return known->second;
  }

  void addTransfer(const ChannelUse& use, const Values& values, std::string maker) {
    Substitution here = substitutionOf(values);
    Term guard = here(use.guard);
    if (!canHold(guard))
      return;
    auto element = here(use.element).constant();
    auto isUnmodelledChoice = [&](Term condition) {
      return condition.has(onOpaque | onArgument) &&
             llvm::any_of(values, [&](auto value) { return mentions(condition, value.first); });
    };
    Transfer transfer{locationOf(*use.instruction),
                      std::move(maker),
                      {channelOf(use), element.value_or(Queue::anyElement)},
                      use.write,
                      use.blocking,
                      element && llvm::none_of(conjunctsOf(use.guard), isUnmodelledChoice)};
    for (const ChannelUse& read : behaviour_.channelUses) {
      if (!use.write || read.order >= use.order || read.write || !read.blocking)
        continue;
      // In the same iteration of the loops around both, and in the first of any others.
      Substitution earlier = substitutionOf(values);
      for (Term counter : read.counters)
        if (!llvm::is_contained(use.counters, counter))
          earlier.set(counter, 0);
      if (auto source = earlier(read.element).constant();
          source && !canHold(guard && !earlier(read.guard)))
        transfer.awaited.try_emplace({channelOf(read), *source}, locationOf(*read.instruction));
    }
    design_.transfers.push_back(std::move(transfer));
  }

  /// How often a work-item makes the call, if it does so in every iteration of its loops.
  std::optional<Term> timesOf(const ChannelUse& use) {
    if (use.guard.has(onData | onOpaque))
      return std::nullopt;
    Term times = 1, everyIteration = 1;
    for (Term counter : use.counters) {
      Term last(behaviour_.lastIterations.lookup(counter.node()));
      // A loop that tests at its top leaves before the body of its last iteration.
      Term trips = last + int(canHold(use.guard && equal(counter, last)));
      if (trips->range.high > INT32_MAX)
        return std::nullopt;
      times = times * trips;
      everyIteration = everyIteration && counter < trips;
    }
    return canHold(!equal(use.guard, everyIteration)) ? std::nullopt : std::optional(times);
  }

  bool addTo(ItemCount& count, Term items) const {
    for (const auto& [name, argument] : behaviour_.symbolicArguments)
      if (int64_t factor = factorOf(items, argument)) {
        count.factors[name] += factor;
        items = items - argument * factor;
      }
    count.constant += items.constant().value_or(0);
    return items.constant().has_value();
  }

  const Kernel& kernel_;
  const Behaviour& behaviour_;
  Design& design_;
  Solver solver_;
  std::map<const Node*, bool> canHold_;
};

} // namespace

void Design::add(const Kernel& kernel, const Behaviour& behaviour) {
  auto isKnown = [&](const ChannelUse& use) {
    return use.array < behaviour.arrays.size() &&
           std::ranges::contains(channels, behaviour.arrays[use.array].name, &FpgaChannel::name);
  };
  if (!behaviour.unexplored.empty() || !llvm::all_of(behaviour.channelUses, isKnown)) {
    isComplete = false;
  } else if (!behaviour.channelUses.empty()) {
    TrafficReader reader(kernel, behaviour, *this);
    reader.addTransfers();
    reader.addCounts();
  }
  hasArguments |= !kernel.facts.arguments.empty();
}

int64_t Design::elementsOf(size_t channel) const {
  const auto& shape = channels[channel].shape;
  return std::reduce(shape.begin(), shape.end(), int64_t(1), std::multiplies());
}

std::string Design::nameOf(Queue queue) const {
  Array array{channels[queue.channel].name};
  uint64_t step = elementsOf(queue.channel);
  for (uint64_t bound : channels[queue.channel].shape)
    array.steps.push_back(step = std::max<uint64_t>(step / std::max<uint64_t>(bound, 1), 1));
  return "`" + (queue.element == Queue::anyElement ? array.name : array.element(queue.element)) +
         "`";
}

} // namespace clscope::analysis
