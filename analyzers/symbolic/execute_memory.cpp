// Arrays, accesses to them, and what loads give.

#include "analyzers/symbolic/arithmetic.h"
#include "analyzers/symbolic/executor.h"
#include "analyzers/symbolic/floats.h"
#include "analyzers/symbolic/writer.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>

#include <bit>

namespace clscope::analysis {

using namespace llvm;

/// A table with more entries than this is not looked into by a varying index.
static constexpr int64_t longestTable = 256;

std::string Array::element(int64_t offset) const {
  std::string text = name;
  for (uint64_t step : steps) {
    int64_t index = divideFloorSigned(offset, int64_t(step));
    text += fmt::format("[{}]", index);
    offset -= index * int64_t(step);
  }
  return text;
}

Lanes Executor::pointerTo(const Value& object) {
  if (auto known = values_.find(&object); known != values_.end())
    return known->second;
  Array array{.memory = Memory(object.getType()->getPointerAddressSpace())};
  Storage storage;
  if (const auto* argument = dyn_cast<Argument>(&object)) {
    const Parameter& parameter = kernel_.signature.parameters.at(argument->getArgNo());
    array.name = parameter.name;
    storage.type = &parameter.type;
    if (auto fact = kernel_.facts.arguments.find(parameter.name);
        fact != kernel_.facts.arguments.end()) {
      if (auto parent = fact->second.alias)
        return {pointerTo(*kernel_.function.getArg(*parent))[0], fact->second.offset};
      if (fact->second.bytes == 0)
        return {-1, 0};
      storage.fact = &fact->second;
      array.bytes = fact->second.bytes;
      if (!fact->second.data.empty())
        storage.initializer = ConstantDataArray::get(object.getContext(), fact->second.data);
    }
    if (argument->hasByValAttr())
      array.bytes = parameter.type.size;
    else
      array.steps = {parameter.type.size};
  } else {
    // Clang names a kernel's variables "kernel.name". Inlining and SROA add suffixes to others.
    const auto* global = dyn_cast<GlobalVariable>(&object);
    std::string written = demangle(object.getName());
    StringRef name = StringRef(written).substr(written.rfind(':') + 1);
    name.consume_front("__const.");
    array.name = (global && name.contains('.') ? name.split('.').second : name).split('.').first;
    Type* type = global ? global->getValueType() : cast<AllocaInst>(object).getAllocatedType();
    if (!global || !global->isDeclaration())
      array.bytes = layout_.getTypeAllocSize(type);
    for (; type->isArrayTy(); type = type->getArrayElementType())
      array.steps.push_back(
          std::max<uint64_t>(layout_.getTypeAllocSize(type->getArrayElementType()), 1));
    if (global && global->isConstant() && global->hasInitializer())
      storage.initializer = global->getInitializer();
  }
  result_.arrays.push_back(std::move(array));
  storage_.push_back(storage);
  return values_[&object] = {result_.arrays.size() - 1, 0};
}

void Executor::record(const Instruction& instruction, const Lanes& pointer, Access access) {
  static_cast<Event&>(access) = here(instruction);
  access.offset = pointer[1];
  access.phases = phases_;
  access.maybeLocked = maybeLocked_;
  Range arrays = pointer[0]->range;
  if (arrays.low < -1 || arrays.high >= int64_t(storage_.size())) {
    if (trial_)
      return;
    result_.untracedAccess = fmt::format("the pointer on line {} cannot be traced to an array",
                                         locationOf(instruction).line);
    if (access.writes)
      for (Storage& storage : storage_)
        storage.overwrite();
    return;
  }
  Term reached = access.guard;
  for (int64_t array = std::max<int64_t>(arrays.low, 0); array <= arrays.high; ++array) {
    access.array = array;
    access.guard = reached && equal(pointer[0], array);
    if (access.guard.is(0))
      continue;
    if (access.writes) {
      auto isData = [](Term lane) { return lane.has(onData) && lane.has(onItem); };
      storage_[array].overwrite();
      storage_[array].holdsData |= access.collective || any_of(access.value, isData);
      if (isa<StoreInst>(instruction) && access.value.size() == 1 && !trial_ &&
          !access.value[0].has(onData | onOpaque) && access.value[0]->depth < 16)
        storage_[array].lastWrite = access;
    }
    if (!trial_)
      result_.accesses.push_back(access);
  }
}

Lanes Executor::transfer(const Instruction& loadOrStore) {
  const auto* store = dyn_cast<StoreInst>(&loadOrStore);
  Type* type = store ? store->getValueOperand()->getType() : loadOrStore.getType();
  Lanes pointer = valueOf(getLoadStorePointerOperand(&loadOrStore));
  Lanes value = store ? valueOf(store->getValueOperand()) : contents(pointer, type);
  uint64_t laneBytes = layout_.getTypeStoreSize(type->getScalarType());
  for (uint64_t lanes = touchedLanes(loadOrStore); lanes != 0;) {
    int first = std::countr_zero(lanes), count = std::countr_one(lanes >> first);
    Access access{.bytes = count * laneBytes,
                  .reads = !store,
                  .writes = store != nullptr,
                  .atomic = loadOrStore.isAtomic()};
    if (store)
      access.value = type->isVectorTy() ? Lanes(ArrayRef(value).slice(first, count)) : value;
    record(loadOrStore, {pointer[0], pointer[1] + first * laneBytes}, access);
    lanes &= ~0UL << (first + count);
  }
  return store ? Lanes() : value;
}

Lanes Executor::contents(const Lanes& pointer, Type* type) {
  auto array = pointer[0].constant();
  if (!array || *array < 0 || !(type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy())) {
    bool allHoldData = !type->isPointerTy() && pointer[0]->range.low >= 0 &&
                       pointer[0]->range.high < int64_t(storage_.size()) &&
                       storage_[pointer[0]->range.low].holdsData &&
                       storage_[pointer[0]->range.high].holdsData;
    return unpredictable(type, allHoldData ? onData : onOpaque);
  }
  Type* scalar = type->getScalarType();
  Lanes lanes;
  for (uint64_t lane = 0; lane < laneCount(type); ++lane)
    lanes.push_back(scalarAt(
        *array, pointer[1] + lane * layout_.getTypeStoreSize(scalar).getFixedValue(), scalar));
  return lanes;
}

Term Executor::scalarAt(size_t array, Term offset, Type* type) {
  const Storage& storage = storage_[array];
  Memory memory = result_.arrays[array].memory;
  auto bytes = int64_t(layout_.getTypeStoreSize(type));
  Terms inputs{offset, bytes * 2 + int(type->isIntegerTy())};
  Contents given = storage.fact ? storage.fact->contents : Contents::any;

  if (storage.initializer) {
    auto size = int64_t(layout_.getTypeAllocSize(storage.initializer->getType()));
    auto entry = [&](int64_t at) {
      Constant* value = ConstantFoldLoadFromConst(const_cast<Constant*>(storage.initializer), type,
                                                  APInt(64, at), layout_);
      return value ? valueOf(value)[0] : function(freshName(), {}, rangeOf(type), onOpaque);
    };
    Term place = storage.fact ? remainder(offset, size) : offset;
    int64_t first = std::max<int64_t>(place->range.low, 0) / bytes,
            last = std::min(place->range.high, size - 1) / bytes;
    if (place.constant() >= 0 && place->value < size)
      return entry(place->value);
    if (first <= last && last - first < longestTable && !place.has(onData | onOpaque | onTrial) &&
        remainder(place, bytes).is(0)) {
      // Halving keeps the term shallow.
      auto lookUp = [&](auto& self, int64_t low, int64_t high) -> Term {
        int64_t middle = (low + high) / 2;
        return low == high ? entry(low * bytes)
                           : choice(place <= middle * bytes, self(self, low, middle),
                                    self(self, middle + 1, high));
      };
      return lookUp(lookUp, first, last);
    }
    return function(storage.version, inputs, rangeOf(type),
                    offset.has(onData) && !type->isIntegerTy() ? onData : onOpaque);
  }
  if (given == Contents::range && storage.type->fields.size() == 1) {
    const Field& field = storage.type->fields[0];
    auto size = int64_t(storage.type->size);
    Term index = quotient(offset, size) * field.count + quotient(remainder(offset, size), bytes);
    if (sizeOf(field.scalar) == bytes && isFloat(field.scalar) != type->isIntegerTy())
      return type->isIntegerTy() ? wrapped(index, bytes * 8) : floatOf(index);
  }
  bool isInput = !storage.written && storage.type && memory != Memory::local;
  if (isInput) {
    Range range = rangeOf(type);
    if (given == Contents::random && type->isIntegerTy() &&
        llvm::all_of(storage.type->fields, [&](const Field& field) {
          return !isFloat(field.scalar) && sizeOf(field.scalar) == bytes;
        }))
      if (auto count = int64_t(*storage.fact->bytes / storage.type->size); count <= range.high)
        range = {0, count - 1};
    return function(storage.version, inputs, range, given <= Contents::random ? onData : onOpaque);
  }

  // Barring races, all who read one place between two barriers read one value.
  inputs.append(counters_);
  append_range(inputs, result_.groupId);
  if (memory == Memory::private_)
    append_range(inputs, result_.localId);
  else
    inputs.append({phases_[localPhase], phases_[globalPhase]});
  bool isData =
      storage.holdsData || (memory == Memory::global && storage.type && type->isFloatingPointTy());
  Term unknown = function(storage.version, inputs, rangeOf(type), isData ? onData : onOpaque);
  const auto& write = storage.lastWrite;
  bool isForwardable = memory == Memory::local && write &&
                       write->instruction->getOperand(0)->getType() == type &&
                       write->counters == counters_ && !offset.has(onData | onOpaque | onTrial);
  return isForwardable ? forwarded(*write, offset, unknown) : unknown;
}

/// What the write left at the offset, where it is plain who made it.
Term Executor::forwarded(const Access& write, Term offset, Term otherwise) {
  if (write.offset == offset && write.phases == phases_ && write.offset.has(onItem))
    return choice(write.guard, write.value[0], otherwise);
  Substitution writer = likelyWriter(write, offset, result_, counters_);
  Term reaches = equal(writer(write.offset), offset) && writer(write.guard) &&
                 writer(write.phases[localPhase]) < phases_[localPhase] &&
                 allOf(map_to_vector(
                     counters_, [&](Term counter) { return equal(writer(counter), counter); }));
  return choice(reaches, writer(write.value[0]), otherwise);
}

void Executor::forgetWhatLoopWrites(const Loop& loop) {
  auto forget = [&](const Value* pointer) {
    SmallVector<const Value*> objects;
    getUnderlyingObjects(pointer, objects, nullptr, 0);
    for (const Value* object : objects) {
      if (!isa<Argument, GlobalVariable, AllocaInst>(object))
        continue;
      if (int64_t array = pointerTo(*object)[0]->value;
          result_.arrays[array].memory != Memory::constant)
        storage_[array].overwrite();
    }
  };
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& instruction : *block) {
      if (const auto* store = dyn_cast<StoreInst>(&instruction))
        forget(store->getPointerOperand());
      else if (const auto* copy = dyn_cast<MemIntrinsic>(&instruction))
        forget(copy->getRawDest());
      else if (const auto* call = dyn_cast<CallBase>(&instruction);
               call && BuiltinCall(*call).kind != BuiltinCall::vectorLoad)
        for (const Use& argument : call->args())
          if (argument->getType()->isPointerTy())
            forget(argument);
    }
}

} // namespace clscope::analysis
