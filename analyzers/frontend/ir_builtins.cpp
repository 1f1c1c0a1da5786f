#include "analyzers/frontend/ir_builtins.h"

#include <llvm/ADT/StringSwitch.h>

namespace clscope::analysis {
namespace {

using namespace llvm;

BuiltinCall::Kind kindOf(StringRef name, bool takesPointer) {
  using enum BuiltinCall::Kind;
  if (name.contains("_image"))
    return image;
  if (name.starts_with("read_channel_") || name.starts_with("write_channel_"))
    return channel;
  if (name.contains("sub_group"))
    return subGroup;
  return StringSwitch<BuiltinCall::Kind>(name)
      .Cases("barrier", "work_group_barrier", barrier)
      .Cases("printf", "prefetch", "__translate_sampler_initializer", harmless)
      .EndsWith("_fence", harmless)
      .StartsWith("get_global_", workItem)
      .StartsWith("get_local_", workItem)
      .Cases("get_group_id", "get_num_groups", "get_work_dim", "get_enqueued_local_size", workItem)
      .StartsWith("work_group_", workGroup)
      .StartsWith("async_work_group_", asyncCopy)
      .Case("wait_group_events", wait)
      .StartsWith("atomic_", atomic)
      .StartsWith("atom_", atomic)
      .StartsWith("vload", vectorLoad)
      .StartsWith("vstore", vectorStore)
      .Cases("sincos", "fract", "modf", "frexp", "lgamma_r", "remquo", pointerResult)
      .Default(takesPointer ? foreign : pure);
}

uint32_t allLanes(const llvm::Type* type) {
  return (uint64_t(1) << std::min(laneCount(type), 32U)) - 1;
}

/// The lanes in which the stored vector differs from what was just loaded from the same place.
std::optional<uint32_t> replacedLanes(const StoreInst& store) {
  const auto* changed = dyn_cast<Instruction>(store.getValueOperand());
  if (!changed || !isa<InsertElementInst, ShuffleVectorInst>(changed))
    return std::nullopt;
  const auto* old = dyn_cast<LoadInst>(changed->getOperand(0));
  if (!old || old->getPointerOperand() != store.getPointerOperand() || !old->hasOneUse())
    return std::nullopt;
  if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(changed)) {
    uint32_t lanes = 0;
    for (auto [lane, from] : enumerate(shuffle->getShuffleMask()))
      lanes |= uint32_t(from != int(lane)) << lane;
    return shuffle->isSingleSource() ? std::nullopt : std::optional(lanes);
  }
  const auto* lane = dyn_cast<ConstantInt>(changed->getOperand(2));
  return lane ? std::optional(1U << (lane->getZExtValue() % 32)) : std::nullopt;
}

uint32_t lanesUsedBy(const User& user, const Value& vector) {
  if (user.hasOneUser() && user.getOperand(0) == &vector)
    if (const auto* store = dyn_cast<StoreInst>(user.user_back()); store && replacedLanes(*store))
      return 0;
  if (const auto* extract = dyn_cast<ExtractElementInst>(&user))
    if (const auto* lane = dyn_cast<ConstantInt>(extract->getIndexOperand()))
      return 1U << (lane->getZExtValue() % 32);
  const auto* shuffle = dyn_cast<ShuffleVectorInst>(&user);
  if (!shuffle || !isa<UndefValue>(shuffle->getOperand(1)))
    return allLanes(vector.getType());
  uint32_t lanes = 0;
  for (int from : shuffle->getShuffleMask())
    lanes |= from < 0 ? 0 : 1U << (from % 32);
  return lanes;
}

} // namespace

BuiltinCall::BuiltinCall(const CallBase& call) {
  const Function* callee = call.getCalledFunction();
  name = callee ? callee->getName() : "asm";
  if (size_t length = 0; name.consume_front("_Z") && !name.consumeInteger(10, length)) {
    StringRef parameters = name.substr(length);
    if (parameters.starts_with("Dv"))
      parameters = parameters.split('_').second;
    isUnsigned = !parameters.empty() && StringRef("htjm").contains(parameters[0]);
    name = name.take_front(length);
  }
  kind = !callee || !callee->isDeclaration()
             ? foreign
             : kindOf(name, any_of(call.args(), [](const Use& argument) {
                        return argument->getType()->isPointerTy();
                      }));
}

VectorTransfer::VectorTransfer(const CallBase& call) {
  BuiltinCall builtin(call);
  llvm::Type* type =
      builtin.kind == BuiltinCall::vectorLoad ? call.getType() : call.getArgOperand(0)->getType();
  uint64_t scalar = builtin.name.contains("_half") ? 2 : type->getScalarSizeInBits() / 8;
  bytes = scalar * laneCount(type);
  step = builtin.name.contains("a_half3") ? 8 : bytes;
}

unsigned laneCount(const llvm::Type* type) {
  const auto* vector = dyn_cast<FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

uint32_t touchedLanes(const Instruction& loadOrStore) {
  if (const auto* store = dyn_cast<StoreInst>(&loadOrStore))
    return replacedLanes(*store).value_or(allLanes(store->getValueOperand()->getType()));
  uint32_t all = allLanes(loadOrStore.getType());
  if (all == 1 || loadOrStore.use_empty())
    return all;
  uint32_t lanes = 0;
  for (const User* user : loadOrStore.users())
    lanes |= lanesUsedBy(*user, loadOrStore);
  return lanes & all;
}

} // namespace clscope::analysis
