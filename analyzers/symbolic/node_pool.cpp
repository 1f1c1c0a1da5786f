#include "analyzers/symbolic/node_pool.h"

#include <llvm/ADT/DenseSet.h>

#include <deque>

namespace clscope::analysis {
namespace {

struct SameStructure : llvm::DenseMapInfo<const Node*> {
  static unsigned getHashValue(const Node* node) {
    uint64_t hash = uint64_t(node->value) * 31 + uint64_t(node->op);
    for (Term operand : node->operands)
      hash = (hash ^ operand->serial) * 0x9E3779B97F4A7C15;
    for (int64_t factor : node->factors)
      hash = (hash ^ factor) * 0x9E3779B97F4A7C15;
    return (hash * 0x9E3779B97F4A7C15) >> 32;
  }
  static bool isEqual(const Node* a, const Node* b) {
    auto isMarker = [](const Node* node) {
      return node == getEmptyKey() || node == getTombstoneKey();
    };
    if (isMarker(a) || isMarker(b))
      return a == b;
    return a->op == b->op && a->value == b->value && a->operands == b->operands &&
           a->factors == b->factors;
  }
};

thread_local TermArena::Pool* current = nullptr;

} // namespace

struct TermArena::Pool {
  std::deque<Node> nodes;
  llvm::DenseSet<const Node*, SameStructure> index;
  int64_t names = 0;
};

TermArena::TermArena() : pool_(std::make_unique<Pool>()) { current = pool_.get(); }
TermArena::~TermArena() { current = nullptr; }

int64_t freshName() { return ++current->names; }

Term intern(Node&& node) {
  if (auto found = current->index.find(&node); found != current->index.end())
    return Term(*found);
  Node& kept = current->nodes.emplace_back(std::move(node));
  kept.serial = current->nodes.size();
  kept.traits = kept.ownTraits;
  if (kept.op == Op::variable && !(kept.traits & onArgument))
    kept.variables.push_back(&kept);
  for (Term operand : kept.operands) {
    kept.traits |= operand->traits;
    kept.depth = std::max(kept.depth, operand->depth + 1);
    kept.variables.append(operand->variables);
  }
  std::ranges::sort(kept.variables, {}, &Node::serial);
  kept.variables.erase(llvm::unique(kept.variables), kept.variables.end());
  current->index.insert(&kept);
  return Term(&kept);
}

Term::Term(int64_t constant) : Term(intern({.value = constant, .range = {constant, constant}})) {}

Range Range::ofBits(unsigned bits) {
  if (bits == 1)
    return {0, 1};
  return bits == 0 || bits >= 64 ? Range() : Range{llvm::minIntN(bits), llvm::maxIntN(bits)};
}

Term variable(Range range, unsigned traits) {
  return intern(
      {.op = Op::variable, .value = freshName(), .range = range, .ownTraits = uint8_t(traits)});
}

Term function(int64_t name, llvm::ArrayRef<Term> operands, Range range, unsigned traits) {
  // The range is among the factors so that it tells functions apart.
  return intern(
      {Op::function, name, Terms(operands), {range.low, range.high}, range, uint8_t(traits)});
}

Term derived(int64_t name, llvm::ArrayRef<Term> operands, Range range) {
  unsigned traits = 0;
  for (Term operand : operands)
    traits |= operand->traits;
  return function(name, operands, range,
                  traits & onData || traits == onArgument ? onData : onOpaque);
}

Term unknownOver(llvm::ArrayRef<Term> inputs, Range range, unsigned traits) {
  Terms variables;
  for (Term input : inputs)
    for (const Node* node : input->variables)
      if (!llvm::is_contained(variables, Term(node)))
        variables.emplace_back(node);
  return function(freshName(), variables, range, traits);
}

} // namespace clscope::analysis
