#include "analyzers/symbolic/scenarios.h"

#include "analyzers/frontend/ir_builtins.h"

#include <llvm/IR/InstIterator.h>

#include <bit>
#include <cmath>
#include <numeric>

namespace clscope::analysis {
namespace {

Extent extentOf(const std::vector<uint64_t>& sizes) {
  Extent extent{1, 1, 1};
  std::ranges::copy(sizes, extent.begin());
  return extent;
}

bool isFunction(Term term, FunctionName name) {
  return term->op == Op::function && term->value == name;
}

bool isUsed(const llvm::User* value) {
  return !llvm::isa<llvm::CastInst>(value) || llvm::any_of(value->users(), isUsed);
}

std::set<std::string> argumentsIn(const Terms& terms, const Behaviour& behaviour) {
  std::set<std::string> names;
  walk(terms, [&](Term term) {
    if (term->op == Op::variable)
      for (const auto& [name, variable] : behaviour.symbolicArguments)
        if (variable == term)
          names.insert(name);
    return term.has(onArgument);
  });
  return names;
}

/// Visits what offsets are computed from, up to the loads in them.
void walkOffsets(const Behaviour& behaviour, llvm::function_ref<void(Term)> visit) {
  Terms offsets;
  for (const Access& access : behaviour.accesses)
    offsets.push_back(access.offset);
  walk(offsets, [&](Term term) {
    visit(term);
    return term.has(onArgument) && (term->op != Op::function || term->value < 0);
  });
}

} // namespace

Kernel::Kernel(llvm::Function& function, const Signature& signature, LaunchFacts given)
    : function(function), signature(signature), facts(std::move(given)), dominators(function),
      loops(dominators), usesGroups(signature.usesGroups) {
  if (facts.local.empty())
    facts.local = signature.requiredLocal;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (!call)
      continue;
    BuiltinCall builtin(*call);
    bool asksGlobal = builtin.name.starts_with("get_global_");
    usesGroups |= builtin.kind >= BuiltinCall::workItem && builtin.kind <= BuiltinCall::wait &&
                  !asksGlobal && builtin.name != "get_work_dim";
    if (builtin.kind != BuiltinCall::workItem || !builtin.name.ends_with("_id") ||
        llvm::none_of(call->users(), isUsed))
      continue;
    const auto* asked =
        call->arg_empty() ? nullptr : llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(0));
    for (uint32_t d = 0; d < 3; ++d)
      if (asked ? asked->equalsInt(d) : d < signature.dimensions) {
        usesDimension[d] = true;
        (builtin.name.contains("local") ? usesLocalDimension : tellsGroupsApart)[d] = true;
      }
  }
}

std::vector<Extent> likelyGroupSizes(const Kernel& kernel) {
  if (!kernel.facts.local.empty() || !kernel.usesGroups)
    return {extentOf(kernel.facts.local)};
  if (kernel.largestGroup.size() == 3) {
    // Hardware is built for no more than is needed.
    Extent size = extentOf(kernel.largestGroup);
    for (size_t d = 0; d < 3; ++d)
      size[d] = kernel.facts.global.empty() ? std::clamp<uint64_t>(size[d], 1, 1 << 16)
                                            : std::gcd(size[d], extentOf(kernel.facts.global)[d]);
    return {size};
  }
  std::vector<size_t> axes;
  for (size_t d = 0; d < 3; ++d)
    if (kernel.usesLocalDimension[d])
      axes.push_back(d);
  auto readsGlobalId = [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call && BuiltinCall(*call).name == "get_global_id";
  };
  // A kernel that knows only its group's ID is meant for groups of one.
  if (axes.empty() && llvm::any_of(llvm::instructions(kernel.function), readsGlobalId))
    axes = {kernel.usesDimension[0] ? 0U : kernel.usesDimension[1] ? 1U : 2U};

  std::vector<Extent> sizes;
  auto add = [&](const std::vector<uint64_t>& sides, uint64_t most = 1024) {
    Extent size{1, 1, 1};
    for (auto [axis, side] : llvm::zip(axes, sides))
      size[axis] =
          kernel.facts.global.empty() ? side : std::gcd(side, extentOf(kernel.facts.global)[axis]);
    uint64_t items = size[0] * size[1] * size[2];
    if (items >= 4 && items <= most && !llvm::is_contained(sizes, size))
      sizes.push_back(size);
  };
  // A local array tends to have an element for each work-item, and perhaps padding or a halo.
  if (const auto& shape = kernel.signature.localArrayShape;
      shape.size() == axes.size() && !shape.empty()) {
    auto sides = [&](auto side) {
      std::vector<uint64_t> result(shape.size());
      std::ranges::transform(shape, result.begin(), side);
      return result;
    };
    uint64_t least = std::ranges::min(shape);
    if (least % 4 == 0)
      add(shape);
    add(sides([&](uint64_t) { return std::bit_floor(least); }));
    for (uint64_t halo : {0, 1, 2, 4})
      if (least > halo && (least - halo) % 2 == 0)
        add(sides([&](uint64_t) { return least - halo; }));
  }
  for (uint64_t side : {256, 128, 64, 16, 32, 8, 4, 512, 1024})
    if (side >= 8 || axes.size() > 1)
      add(std::vector(axes.size(), side));
  // A flat array may be a square tile, with a work-item for each element, row, or row and column.
  if (const auto& shape = kernel.signature.localArrayShape; shape.size() == 1 && !axes.empty())
    if (auto side = uint64_t(std::lround(std::sqrt(shape[0]))); side * side == shape[0]) {
      add({side, side}, shape[0]);
      if (axes.size() == 1)
        add({2 * side});
    }
  if (sizes.empty())
    sizes.push_back({1, 1, 1});
  return sizes;
}

Scenario scenarioFor(const Kernel& kernel, const Extent& local, Scale scale) {
  Scenario scenario{local, extentOf(kernel.facts.global)};
  size_t rank = std::ranges::count(kernel.usesDimension, true);
  for (size_t d = 0; d < 3 && kernel.facts.global.empty(); ++d) {
    uint64_t large = rank == 1 ? 1 << 20 : rank == 2 ? 4096 : 256;
    uint64_t groups = scale == Scale::oneGroup ? 1
                      : scale == Scale::small  ? 4
                                               : std::max<uint64_t>(large / local[d], 4);
    uint64_t items = scale == Scale::oneGroup ? 4 : scale == Scale::small ? 64 : large;
    scenario.global[d] = !kernel.tellsGroupsApart[d] ? local[d]
                         : kernel.usesGroups         ? local[d] * groups
                                                     : items;
  }
  if (!kernel.usesGroups)
    scenario.local = scenario.global;
  return scenario;
}

std::optional<Scenario> withGroupPerRow(const Kernel& kernel, Scenario scenario) {
  bool hasRows = false;
  for (size_t d = 0; d < 3; ++d)
    if (kernel.usesLocalDimension[d])
      scenario.global[d] = scenario.local[d];
    else
      hasRows |= kernel.tellsGroupsApart[d];
  return hasRows && kernel.usesGroups && kernel.facts.global.empty() &&
                 scenario.local != Extent{1, 1, 1}
             ? std::optional(scenario)
             : std::nullopt;
}

std::set<std::string> pitchesOf(const Behaviour& behaviour) {
  Terms factors = behaviour.undecidedLoops;
  walkOffsets(behaviour, [&](Term term) {
    if (isFunction(term, nonlinearDivision) || isFunction(term, variableShift))
      factors.push_back(term->operands[1]);
    else if (isFunction(term, nonlinearProduct))
      for (Term operand : term->operands)
        if (operand->variables.empty())
          factors.push_back(operand);
  });
  return argumentsIn(factors, behaviour);
}

Scenario withSensibleValues(Scenario scenario, const Behaviour& symbolic, Values values) {
  Terms relevant = symbolic.undecidedLoops, guards, shifts, patterns;
  for (const Access& access : symbolic.accesses) {
    relevant.push_back(access.offset);
    guards.push_back(access.guard);
  }
  // A flag, which is only tested for equality, stays free.
  walk(guards, [&](Term term) {
    if (term->op == Op::atMostZero || (term->op == Op::isZero && !term->variables.empty()))
      relevant.push_back(term);
    return term.has(onArgument);
  });
  walkOffsets(symbolic, [&](Term term) {
    if (isFunction(term, variableShift)) {
      patterns.push_back(term->operands[0]);
      shifts.push_back(term->operands[1]);
    }
  });
  auto names = argumentsIn(relevant, symbolic), pitches = pitchesOf(symbolic),
       counts = argumentsIn(shifts, symbolic);
  // What is shifted by a varying count is a table of bits, and no size is a sensible value for it.
  for (const std::string& name : argumentsIn(patterns, symbolic))
    if (!pitches.contains(name))
      names.erase(name);
  auto extent = int64_t(std::min<uint64_t>(
      std::max<uint64_t>(std::ranges::max(scenario.global), 16), largestArgument));
  int64_t size = extent, pitch = 1;
  for (const auto& [name, variable] : symbolic.symbolicArguments) {
    if (!names.contains(name))
      continue;
    bool isApart = values == Values::apart;
    if (counts.contains(name))
      scenario.values[name] = isApart ? 3 : 2;
    else if (isApart && pitches.contains(name))
      scenario.values[name] = pitch = pitch * (2 * extent + 1) % INT32_MAX;
    else
      scenario.values[name] = isApart ? std::max<int64_t>(--size, 2) : extent;
  }
  return scenario;
}

std::vector<std::string> assumptionsOf(const Kernel& kernel, const Behaviour& behaviour) {
  const Scenario& scenario = behaviour.scenario;
  auto spelt = [](const Extent& sizes) {
    return fmt::to_string(fmt::join(sizes.begin(),
                                    sizes.begin() + (sizes[2] > 1   ? 3
                                                     : sizes[1] > 1 ? 2
                                                                    : 1),
                                    ","));
  };
  std::vector<std::string> assumptions, names;
  if (kernel.facts.global.empty())
    assumptions.push_back("the global size is " + spelt(scenario.global));
  if (kernel.facts.local.empty() && kernel.usesGroups)
    assumptions.push_back("the local size is " + spelt(scenario.local));
  for (const auto& [name, value] : scenario.values)
    assumptions.push_back(fmt::format("{} = {}", name, value));
  for (const auto& [name, variable] : behaviour.symbolicArguments)
    names.push_back(name);
  if (!names.empty())
    assumptions.push_back(fmt::format("0 <= {} <= {}", fmt::join(names, ", "), largestArgument));
  return assumptions;
}

} // namespace clscope::analysis
