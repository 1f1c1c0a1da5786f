#include "analyzers/cost/cost.h"
#include "analyzers/symbolic/images.h"

#include "analyzers/frontend/ir_builtins.h"

#include <llvm/IR/InstIterator.h>

namespace clscope::analysis {
namespace {

using namespace llvm;

/// What one instruction adds.
struct Charge {
  uint64_t InstructionMix::* kind = nullptr;
  uint64_t count = 1;
};

bool isSpecialFunction(StringRef name) {
  static constexpr StringRef families[] = {
      "sin",    "cos",   "tan",       "asin",   "acos",   "atan",     "exp",      "log",    "pow",
      "sqrt",   "rsqrt", "cbrt",      "rootn",  "hypot",  "erf",      "tgamma",   "lgamma", "recip",
      "divide", "fmod",  "remainder", "remquo", "length", "distance", "normalize"};
  for (StringRef prefix : {"native_", "half_", "fast_"})
    name.consume_front(prefix);
  return any_of(families, [&](StringRef family) { return name.starts_with(family); });
}

Charge chargeForMemory(const Value* pointer) {
  auto memory = Memory(pointer->stripPointerCasts()->getType()->getPointerAddressSpace());
  return {memory == Memory::local      ? &InstructionMix::local
          : memory == Memory::private_ ? nullptr
                                       : &InstructionMix::global};
}

Charge chargeForCall(const CallBase& call) {
  if (const auto* copy = dyn_cast<MemTransferInst>(&call);
      copy && !chargeForMemory(copy->getRawDest()).kind)
    return chargeForMemory(copy->getRawSource());
  if (const auto* fill = dyn_cast<MemIntrinsic>(&call))
    return chargeForMemory(fill->getRawDest());
  BuiltinCall builtin(call);
  switch (builtin.kind) {
  case BuiltinCall::barrier:
  case BuiltinCall::workGroup:
  case BuiltinCall::wait:
    return {&InstructionMix::barrier};
  case BuiltinCall::atomic:
    return {&InstructionMix::atomic};
  case BuiltinCall::asyncCopy:
    return {&InstructionMix::global};
  case BuiltinCall::vectorLoad:
  case BuiltinCall::vectorStore:
    return chargeForMemory(call.getArgOperand(call.arg_size() - 1));
  case BuiltinCall::image:
    return {builtin.name.starts_with("get_") ? &InstructionMix::alu : &InstructionMix::image};
  case BuiltinCall::channel:
  case BuiltinCall::harmless:
    return {};
  default:
    break;
  }
  Type* type = call.arg_empty() ? call.getType() : call.getArgOperand(0)->getType();
  if (!type->isFPOrFPVectorTy())
    return {type->isVoidTy() ? nullptr : &InstructionMix::alu, laneCount(type)};
  if (isSpecialFunction(builtin.name))
    return {&InstructionMix::special, laneCount(call.getType())};
  return {&InstructionMix::float_, laneCount(type)};
}

Charge chargeFor(const Instruction& instruction) {
  if (const Value* pointer = getLoadStorePointerOperand(&instruction))
    return touchedLanes(instruction) ? chargeForMemory(pointer) : Charge();
  if (const auto* call = dyn_cast<CallBase>(&instruction))
    return chargeForCall(*call);
  if (instruction.isAtomic())
    return {&InstructionMix::atomic};
  if (instruction.isTerminator())
    return {instruction.getNumSuccessors() > 1 ? &InstructionMix::branch : nullptr};
  if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction))
    return {address->hasAllConstantIndices() ? nullptr : &InstructionMix::alu};
  // Moving lanes, and changing an integer's width, cost a GPU nothing.
  if (!isa<BinaryOperator, UnaryOperator, CmpInst, SelectInst, SIToFPInst, UIToFPInst, FPToSIInst,
           FPToUIInst, FPExtInst, FPTruncInst>(instruction))
    return {};
  bool isFloat =
      instruction.getOperand(0)->getType()->isFPOrFPVectorTy() || isa<CastInst>(instruction);
  return {instruction.getOpcode() == Instruction::FDiv ? &InstructionMix::special
          : isFloat                                    ? &InstructionMix::float_
                                                       : &InstructionMix::alu,
          laneCount(instruction.getType())};
}

} // namespace

void countInstructions(const Kernel& kernel, const Behaviour& behaviour, KernelAnalysis& analysis) {
  std::map<std::pair<std::string, uint32_t>, StaticCost> lines;
  DenseMap<std::pair<const DIFile*, uint32_t>, StaticCost*> seen;
  auto totalsFor = [&](const Instruction& instruction) {
    const DILocation* place = instruction.getDebugLoc();
    StaticCost*& line = seen[{place ? place->getFile() : nullptr, place ? place->getLine() : 0}];
    if (!line) {
      Location location = locationOf(instruction);
      line = &lines[{location.file, location.line}];
    }
    return std::array{&analysis.cost, line};
  };
  auto add = [&](uint64_t& total, uint64_t each, const Instruction& instruction) {
    total = SaturatingMultiplyAdd(each, behaviour.visits.lookup(instruction.getParent()), total);
  };

  for (const Instruction& instruction : instructions(kernel.function))
    if (Charge charge = chargeFor(instruction); charge.kind)
      for (StaticCost* cost : totalsFor(instruction)) {
        cost->instructions.*charge.kind += charge.count;
        add(cost->perWorkItem.*charge.kind, charge.count, instruction);
      }

  // An unrolled loop repeats its accesses, which `visits` has counted already.
  DenseSet<std::pair<const Instruction*, int>> counted;
  for (const Access& access : behaviour.accesses) {
    Memory memory = behaviour.arrays[access.array].memory;
    if (memory == Memory::private_ || memory == imageSide || access.collective ||
        !counted.insert({access.instruction, access.writes}).second)
      continue;
    for (StaticCost* cost : totalsFor(*access.instruction)) {
      bool isLocal = memory == Memory::local;
      uint64_t bytes = access.bytes.constant().value_or(0);
      add(isLocal ? cost->localBytesRead : cost->globalBytesRead, access.reads ? bytes : 0,
          *access.instruction);
      add(isLocal ? cost->localBytesWritten : cost->globalBytesWritten, access.writes ? bytes : 0,
          *access.instruction);
    }
  }

  for (const auto& [place, cost] : lines)
    analysis.lines.push_back({cost, place.first, place.second});
  for (const Loop* loop : kernel.loops.getLoopsInPreorder())
    if (auto trips = behaviour.trips.find(loop);
        trips != behaviour.trips.end() && loop->getStartLoc())
      analysis.loops.push_back({locationOf(loop->getStartLoc()), trips->second});
  std::ranges::sort(analysis.loops, {}, &Location::line);
}

} // namespace clscope::analysis
