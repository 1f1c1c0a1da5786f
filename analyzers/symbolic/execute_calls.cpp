// Builtin functions.

#include "analyzers/symbolic/arithmetic.h"
#include "analyzers/symbolic/executor.h"
#include "analyzers/symbolic/floats.h"
#include "analyzers/symbolic/images.h"

#include <llvm/Support/Endian.h>

#include <bit>

namespace clscope::analysis {

using namespace llvm;

namespace {

/// One lane of an integer builtin, if it is modelled. `in` holds true values, signed or not.
std::optional<Term> integerBuiltin(StringRef name, ArrayRef<Term> in, Range limits, unsigned bits) {
  auto clamped = [](Term value, Term low, Term high) { return minimum(maximum(value, low), high); };
  if (name == "min" || name == "max")
    return name == "min" ? minimum(in[0], in[1]) : maximum(in[0], in[1]);
  if (name == "clamp")
    return clamped(in[0], in[1], in[2]);
  if (name == "mul24" || name == "mad24")
    return in[0] * in[1] + (name == "mad24" ? in[2] : 0);
  if (name == "abs" || name == "abs_diff") {
    Term difference = name == "abs" ? in[0] : in[0] - in[1];
    return maximum(difference, 0 - difference);
  }
  if (name == "hadd" || name == "rhadd")
    return quotient(in[0] + in[1] + int(name == "rhadd"), 2);
  if (name == "add_sat" || name == "sub_sat")
    return clamped(name == "add_sat" ? in[0] + in[1] : in[0] - in[1], limits.low, limits.high);
  if (name.starts_with("convert_") && !name.contains("_sat"))
    return in[0];
  if (auto value = in[0].constant(); value >= 0 && (name == "clz" || name == "popcount"))
    return name == "clz" ? int(bits) - std::bit_width(uint64_t(*value))
                         : std::popcount(uint64_t(*value));
  return std::nullopt;
}

/// With their lengths where the launch gives them, as the 64-bit numbers in a fact's data.
std::vector<Array> sidesOf(const Value* image, const Kernel& kernel) {
  const auto* argument = dyn_cast<Argument>(image);
  std::string name =
      argument ? kernel.signature.parameters.at(argument->getArgNo()).name : "an image";
  auto fact = kernel.facts.arguments.find(name);
  if (fact == kernel.facts.arguments.end())
    return {{name, imageSide}};
  std::vector<Array> sides;
  for (size_t at = 0; at < fact->second.data.size(); at += sizeof(uint64_t))
    sides.push_back({name, imageSide, support::endian::read64le(&fact->second.data[at])});
  return sides;
}

/// The size of what the first parameter points to, which only the mangled name tells.
uint64_t pointeeBytes(const CallBase& call) {
  StringRef type = call.getCalledFunction()->getName().split("U3AS").second.drop_front();
  uint64_t lanes = 1;
  if (type.consume_front("Dv") && !type.consumeInteger(10, lanes))
    type = type.drop_front();
  uint64_t scalar = type.starts_with("Dh")               ? 2
                    : StringRef("cah").contains(type[0]) ? 1
                    : StringRef("st").contains(type[0])  ? 2
                    : StringRef("ijf").contains(type[0]) ? 4
                                                         : 8;
  return scalar * PowerOf2Ceil(lanes);
}

} // namespace

Term Executor::workItemQuery(StringRef name, size_t dimension) {
  const Scenario& launch = result_.scenario;
  if (name == "get_work_dim")
    return kernel_.facts.global.empty() ? uint64_t(kernel_.signature.dimensions)
                                        : kernel_.facts.global.size();
  if (name.ends_with("_linear_id")) {
    bool isLocal = name.contains("local");
    Term id = 0;
    for (int d = 2; d >= 0; --d)
      id = isLocal ? id * launch.local[d] + result_.localId[d]
                   : id * launch.global[d] + result_.globalId(d) - result_.offset[d];
    return id;
  }
  if (dimension > 2)
    return name.ends_with("_size") || name == "get_num_groups";
  uint64_t local = launch.local[dimension], global = launch.global[dimension];
  if (name == "get_global_id")
    return result_.globalId(dimension);
  if (name == "get_local_id" || name == "get_group_id")
    return (name == "get_local_id" ? result_.localId : result_.groupId)[dimension];
  if (name == "get_local_size")
    return minimum(local, global - result_.groupId[dimension] * local);
  return name == "get_global_size"     ? global
         : name == "get_num_groups"    ? divideCeil(global, local)
         : name == "get_global_offset" ? result_.offset[dimension]
                                       : local;
}

Lanes Executor::pureCall(const CallBase& call, const BuiltinCall& builtin) {
  Type* type = call.getType();
  SmallVector<Lanes, 3> in;
  Terms everything;
  for (const Use& argument : call.args())
    everything.append(in.emplace_back(valueOf(argument)));
  if (in.empty())
    return unpredictable(type);
  StringRef name = builtin.name;
  Type* from = call.getArgOperand(0)->getType();
  if (name == "get_compute_id") {
    Term id = 0;
    for (auto [dimension, copy] : enumerate(result_.computeId))
      id = choice(equal(in[0][0], uint64_t(dimension)), copy, id);
    return {id};
  }
  if (name == "any" || name == "all") {
    Terms lanes = map_to_vector<2>(in[0], [](Term lane) { return lane < 0; });
    return {name == "any" ? anyOf(lanes) : allOf(lanes)};
  }

  unsigned bits = from->getScalarSizeInBits();
  Range limits = Range::ofBits(bits);
  if (builtin.isUnsigned)
    limits = {0, bits < 64 ? int64_t(maxUIntN(bits)) : INT64_MAX};
  Lanes result;
  for (unsigned lane = 0; lane < laneCount(type); ++lane) {
    Terms inputs =
        map_to_vector<2>(in, [&](const Lanes& lanes) { return lanes[lane % lanes.size()]; });
    if (name == "select" && in.size() == 3) {
      result.push_back(
          choice(type->isVectorTy() ? inputs[2] < 0 : !equal(inputs[2], 0), inputs[1], inputs[0]));
      continue;
    }
    if (name.starts_with("llvm.fmuladd") && bits >= 32) {
      Term product = *floatOperation(Instruction::FMul, inputs[0], inputs[1], bits);
      result.push_back(*floatOperation(Instruction::FAdd, product, inputs[2], bits));
      continue;
    }
    if (!from->isIntOrIntVectorTy() || !type->isIntOrIntVectorTy() ||
        !call.getCalledFunction()->getName().starts_with("_Z"))
      break;
    for (Term& input : inputs)
      input = builtin.isUnsigned ? asUnsigned(input, bits) : input;
    auto value = integerBuiltin(name, inputs, limits, bits);
    if (!value)
      break;
    result.push_back(name.ends_with("24") && !builtin.isUnsigned
                         ? *value
                         : wrapped(*value, type->getScalarSizeInBits()));
  }
  if (result.size() == laneCount(type))
    return result;
  // One summary of the arguments keeps a vector call's lanes from each listing them all.
  StringRef mangled = call.getCalledFunction()->getName();
  if (type->isVectorTy())
    everything = unmodelled(mangled, everything, type->getScalarType());
  return unmodelled(mangled, everything, type);
}

Lanes Executor::collectiveCall(const CallBase& call, const BuiltinCall& builtin) {
  Collective event{here(call), builtin.name.str()};
  Lanes result = unpredictable(call.getType());
  if (builtin.kind == BuiltinCall::barrier) {
    int64_t flags = valueOf(call.getArgOperand(0))[0].constant().value_or(3);
    event.fences = {(flags & 1) != 0, (flags & 2) != 0};
    for (Phase phase : {localPhase, globalPhase})
      phases_[phase] = phases_[phase] + int((*event.fences)[phase]);
  } else if (builtin.kind == BuiltinCall::wait) {
    phases_[copyPhase] = phases_[copyPhase] + 1;
  } else if (builtin.kind == BuiltinCall::asyncCopy) {
    for (const Use& argument : drop_end(call.args()))
      event.uniformArguments.append(valueOf(argument));
    asyncCopy(call, builtin);
  } else if (!builtin.name.contains("scan")) {
    Terms inputs = counters_;
    append_range(inputs, result_.groupId);
    for (Term& lane : result)
      lane = unknownOver(inputs, lane->range);
  }
  if (!trial_)
    result_.collectives.push_back(std::move(event));
  return result;
}

Lanes Executor::channelCall(const CallBase& call, const BuiltinCall& builtin) {
  unsigned first = call.hasStructRetAttr();
  const Value* channel = call.getArgOperand(first);
  Lanes address = valueOf(channel);
  ChannelUse use{here(call), size_t(address[0].constant().value_or(-1)),
                 quotient(address[1], layout_.getPointerTypeSize(channel->getType())),
                 builtin.name.starts_with("write"), !builtin.name.contains("_nb")};
  // A struct travels through memory, and so does the flag of a read that does not wait.
  for (auto [index, argument] : enumerate(call.args()))
    if (Type* item = call.getParamByValType(index))
      record(call, valueOf(argument),
             {.bytes = layout_.getTypeStoreSize(item).getFixedValue(), .reads = true});
    else if (index < first)
      record(call, valueOf(argument),
             {.bytes = layout_.getTypeStoreSize(call.getParamStructRetType(0)).getFixedValue(),
              .writes = true});
    else if (index > first && !use.write)
      record(call, valueOf(argument), {.bytes = 1, .writes = true});
  if (!trial_)
    result_.channelUses.push_back(std::move(use));
  // Not any data: only what another kernel chose to send.
  return unpredictable(call.getType());
}

void Executor::asyncCopy(const CallBase& call, const BuiltinCall& builtin) {
  uint64_t bytes = pointeeBytes(call);
  Term count = valueOf(call.getArgOperand(2))[0];
  Term element = variable({0, std::clamp<int64_t>(count->range.high - 1, 0, INT32_MAX)}, onCounter);
  Term outer = std::exchange(guard_, guard_ && element < count);
  counters_.push_back(element);
  for (unsigned side : {1, 0}) {
    const Value* argument = call.getArgOperand(side);
    bool isStrided = builtin.name.contains("strided") &&
                     Memory(argument->getType()->getPointerAddressSpace()) != Memory::local;
    Lanes pointer = valueOf(argument);
    pointer[1] = pointer[1] + element * (isStrided ? valueOf(call.getArgOperand(3))[0] : 1) * bytes;
    record(call, pointer,
           {.bytes = bytes, .reads = side == 1, .writes = side == 0, .collective = true});
  }
  counters_.pop_back();
  guard_ = outer;
}

void Executor::copyMemory(const MemIntrinsic& call) {
  Term bytes = valueOf(call.getLength())[0];
  Lanes to = valueOf(call.getRawDest());
  const auto* copy = dyn_cast<MemTransferInst>(&call);
  Lanes from = copy ? valueOf(copy->getRawSource()) : Lanes();
  Lanes value = copy ? unmodelled("copy", {contents(from, call.getLength()->getType())[0]},
                                  call.getLength()->getType())
                     : valueOf(call.getArgOperand(1));
  if (copy)
    record(call, from, {.bytes = bytes, .reads = true});
  bool isFirstWrite = to[0].constant() >= 0 && !storage_[to[0]->value].written;
  record(call, to, {.bytes = bytes, .writes = true, .value = value});

  // A private array with an initializer is a copy of a constant.
  if (copy && from[0].constant() >= 0 && isFirstWrite && from[1].is(0) && to[1].is(0) &&
      result_.arrays[to[0]->value].memory == Memory::private_)
    storage_[to[0]->value].initializer = storage_[from[0]->value].initializer;
}

Lanes Executor::call(const CallBase& call) {
  if (const auto* copy = dyn_cast<MemIntrinsic>(&call)) {
    copyMemory(*copy);
    return {};
  }
  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&call);
      intrinsic && intrinsic->isAssumeLikeIntrinsic())
    return {};
  Type* type = call.getType();
  BuiltinCall builtin(call);
  StringRef name = builtin.name;
  auto argument = [&](int index) {
    return valueOf(call.getArgOperand((index + call.arg_size()) % call.arg_size()));
  };
  switch (builtin.kind) {
  case BuiltinCall::workItem: {
    Term dimension = call.arg_empty() ? 0 : argument(0)[0];
    Term value = workItemQuery(name, 3);
    for (int d = 2; d >= 0; --d)
      if (Term matches = equal(dimension, d); !matches.is(0))
        value = choice(matches, workItemQuery(name, d), value);
    return {value};
  }
  case BuiltinCall::barrier:
  case BuiltinCall::workGroup:
  case BuiltinCall::asyncCopy:
  case BuiltinCall::wait:
    return collectiveCall(call, builtin);
  case BuiltinCall::subGroup:
    result_.usesSubGroupBarrier |= name == "sub_group_barrier";
    return unpredictable(type);
  case BuiltinCall::atomic: {
    bool onlyWrites = name.starts_with("atomic_store") || name == "atomic_init" ||
                      name.starts_with("atomic_flag_clear");
    Type* moved = type->isVoidTy() && call.arg_size() > 1 ? call.getArgOperand(1)->getType() : type;
    bool isExchange = name.contains("_xchg") || name.starts_with("atomic_exchange");
    record(call, argument(0),
           {.bytes = moved->getScalarSizeInBits() == 64 ? 8 : 4,
            .reads = !onlyWrites && !(isExchange && call.use_empty()),
            .writes = !name.starts_with("atomic_load"),
            .atomic = name != "atomic_init"});
    return unpredictable(type);
  }
  case BuiltinCall::vectorLoad:
  case BuiltinCall::vectorStore: {
    VectorTransfer moved(call);
    bool loads = builtin.kind == BuiltinCall::vectorLoad;
    Lanes pointer = argument(-1);
    pointer[1] = pointer[1] + argument(-2)[0] * moved.step;
    record(call, pointer,
           {.bytes = moved.bytes,
            .reads = loads,
            .writes = !loads,
            .value = loads ? Lanes() : argument(0)});
    return !loads                   ? Lanes()
           : name.contains("_half") ? unpredictable(type, onData)
                                    : contents(pointer, type);
  }
  case BuiltinCall::image: {
    if (name.starts_with("write_")) {
      for (auto [side, coordinate] : zip(sidesOf(call.getArgOperand(0), kernel_), argument(1))) {
        result_.arrays.push_back(side);
        storage_.emplace_back();
        record(call, {result_.arrays.size() - 1, coordinate}, {.bytes = 1, .writes = true});
      }
      return {};
    }
    Terms inputs{function(0, {}, {}, onData)};
    for (const Use& operand : call.args())
      inputs.append(valueOf(operand));
    return unmodelled(name, inputs, type);
  }
  case BuiltinCall::channel:
    return channelCall(call, builtin);
  case BuiltinCall::pointerResult: {
    bool givesIntegers = name == "frexp" || name == "lgamma_r" || name == "remquo";
    uint64_t scalar = givesIntegers ? 4 : type->getScalarSizeInBits() / 8;
    record(call, argument(-1),
           {.bytes = scalar * laneCount(type),
            .writes = true,
            .value = unmodelled("second result", argument(0), type)});
    return unmodelled(name, argument(0), type);
  }
  case BuiltinCall::foreign:
    result_.untracedAccess = fmt::format("it calls `{}`, which is not followed", name.str());
    if (call.getCalledFunction() && !call.getCalledFunction()->isDeclaration())
      result_.unexplored = "the kernel is too large, or recursive, once its helpers are inlined";
    for (Storage& storage : storage_)
      storage.overwrite();
    return unpredictable(type);
  case BuiltinCall::harmless:
    // The flag is CLK_CHANNEL_MEM_FENCE, by which kernels hand buffers to each other.
    if (name == "mem_fence" && argument(0)[0].constant().value_or(0) & 4 &&
        !result_.channelUses.empty()) {
      maybeLocked_ = true;
      for (auto [array, storage] : zip(result_.arrays, storage_))
        if (array.memory == Memory::global)
          storage.overwrite();
    }
    return unmodelled(name, {}, type);
  case BuiltinCall::pure:
    return pureCall(call, builtin);
  }
  llvm_unreachable("every kind is handled");
}

} // namespace clscope::analysis
