// Instructions that only compute.

#include "analyzers/symbolic/arithmetic.h"
#include "analyzers/symbolic/executor.h"
#include "analyzers/symbolic/floats.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

namespace clscope::analysis {

using namespace llvm;

static std::optional<Term> laneResult(const Operator& operation, ArrayRef<Term> in) {
  unsigned bits = operation.getType()->getScalarSizeInBits();
  unsigned fromBits = operation.getOperand(0)->getType()->getScalarSizeInBits();
  switch (unsigned opcode = operation.getOpcode()) {
  case Instruction::ICmp:
    return compareIntegers(cast<CmpInst>(operation).getPredicate(), in[0], in[1]);
  case Instruction::FCmp:
    return compareFloats(cast<CmpInst>(operation).getPredicate(), in[0], in[1]);
  case Instruction::Select:
    return choice(in[0], in[1], in[2]);
  case Instruction::Trunc:
    return bits == 1 ? (in[0]->isTruth() ? in[0] : !equal(remainder(in[0], 2), 0))
                     : wrapped(in[0], bits);
  case Instruction::ZExt:
    return asUnsigned(in[0], fromBits);
  case Instruction::SExt:
    return fromBits == 1 ? 0 - in[0] : in[0];
  case Instruction::SIToFP:
    return floatOf(in[0]);
  case Instruction::UIToFP:
    return floatOf(asUnsigned(in[0], fromBits));
  case Instruction::FPToSI:
  case Instruction::FPToUI:
    return integerOf(in[0]);
  case Instruction::FPExt:
  case Instruction::Freeze:
    return in[0];
  default:
    if (!Instruction::isBinaryOp(opcode))
      return std::nullopt;
    if (operation.getType()->isFPOrFPVectorTy())
      return floatOperation(opcode, in[0], in[1], bits);
    const auto* overflowing = dyn_cast<OverflowingBinaryOperator>(&operation);
    return integerOperation(opcode, in[0], in[1], bits,
                            !overflowing || !overflowing->hasNoSignedWrap());
  }
}

Lanes Executor::valueOf(const Value* value) {
  if (auto found = values_.find(value); found != values_.end())
    return found->second;
  const auto* constant = dyn_cast<Constant>(value);
  Lanes lanes = constant ? constantValue(*constant) : unpredictable(value->getType());
  values_[value] = lanes;
  return lanes;
}

Lanes Executor::constantValue(const Constant& constant) {
  Type* type = constant.getType();
  if (const auto* integer = dyn_cast<ConstantInt>(&constant);
      integer && integer->getBitWidth() <= 64)
    return {integer->getBitWidth() == 1 ? int64_t(integer->isOne()) : integer->getSExtValue()};
  if (const auto* real = dyn_cast<ConstantFP>(&constant))
    return {floatConstant(real->getValueAPF().convertToDouble())};
  if (isa<GlobalVariable>(constant))
    return pointerTo(constant);
  if (isa<ConstantPointerNull>(constant))
    return {-1, 0};
  if (isa<ConstantExpr>(constant))
    return evaluate(cast<Operator>(constant));
  Lanes lanes;
  if (type->isVectorTy())
    for (unsigned lane = 0; lane < laneCount(type); ++lane)
      lanes.push_back(valueOf(constant.getAggregateElement(lane))[0]);
  else
    lanes.assign(termCount(type), function(freshName(), {}, rangeOf(type), onOpaque));
  return lanes;
}

Lanes Executor::argumentValue(const Argument& argument) {
  Type* type = argument.getType();
  if (type->isPointerTy())
    return pointerTo(argument);
  const Parameter& parameter = kernel_.signature.parameters.at(argument.getArgNo());
  if (auto fact = kernel_.facts.arguments.find(parameter.name);
      fact != kernel_.facts.arguments.end() && !fact->second.data.empty()) {
    Constant* bytes = ConstantDataArray::get(type->getContext(), fact->second.data);
    if (Constant* value = ConstantFoldLoadFromConst(bytes, type, layout_))
      return valueOf(value);
  }
  Lanes lanes;
  for (unsigned lane = 0; lane < laneCount(type); ++lane) {
    std::string name =
        type->isVectorTy() ? fmt::format("{}.s{:x}", parameter.name, lane) : parameter.name;
    int64_t largest = std::min(rangeOf(type).high, largestArgument);
    if (!type->isIntOrIntVectorTy()) {
      lanes.push_back(function(freshName(), {}, {}, onData));
    } else if (auto assumed = result_.scenario.values.find(name);
               assumed != result_.scenario.values.end()) {
      lanes.push_back(std::min(assumed->second, rangeOf(type).high));
    } else {
      lanes.push_back(variable({0, largest}, onArgument));
      result_.symbolicArguments.emplace_back(name, lanes.back());
    }
  }
  return lanes;
}

Lanes Executor::unmodelled(StringRef operation, ArrayRef<Term> operands, Type* type) {
  auto [name, isNew] = functionNames_.try_emplace(operation);
  if (isNew)
    name->second = freshName();
  Terms inputs(operands);
  inputs.push_back(0);
  Lanes lanes;
  for (int lane = 0; lane < int(termCount(type)); ++lane) {
    inputs.back() = lane + 64 * int(type->getScalarSizeInBits());
    lanes.push_back(derived(name->second, inputs, rangeOf(type)));
  }
  return lanes;
}

/// A value that may differ for each work-item and in each iteration.
Lanes Executor::unpredictable(Type* type, unsigned traits) {
  Terms inputs = counters_;
  append_range(inputs, concat<Term>(result_.localId, result_.groupId));
  Lanes lanes;
  for (unsigned lane = 0; lane < termCount(type); ++lane)
    lanes.push_back(unknownOver(inputs, rangeOf(type), traits));
  return lanes;
}

Lanes Executor::address(const GEPOperator& operation) {
  Lanes pointer = valueOf(operation.getPointerOperand());
  for (auto step = gep_type_begin(operation); step != gep_type_end(operation); ++step) {
    Term index = valueOf(step.getOperand())[0];
    StructType* record = step.getStructTypeOrNull();
    pointer[1] =
        pointer[1] +
        (record
             ? Term(layout_.getStructLayout(record)->getElementOffset(index->value).getFixedValue())
             : index * step.getSequentialElementStride(layout_).getFixedValue());
  }
  return pointer;
}

Lanes Executor::evaluate(const Operator& operation) {
  Type* type = operation.getType();
  unsigned opcode = operation.getOpcode();
  if (opcode == Instruction::Alloca)
    return pointerTo(operation);
  if (const auto* indexing = dyn_cast<GEPOperator>(&operation); indexing && type->isPointerTy())
    return address(*indexing);
  if (const auto* instruction = dyn_cast<Instruction>(&operation);
      instruction && instruction->mayWriteToMemory()) {
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
      record(
          *instruction, valueOf(instruction->getOperand(0)),
          {.bytes = layout_.getTypeStoreSize(instruction->getOperand(1)->getType()).getFixedValue(),
           .reads = true,
           .writes = true,
           .atomic = true});
    return unpredictable(type);
  }

  SmallVector<Lanes, 3> in;
  for (const Use& operand : operation.operands())
    in.push_back(valueOf(operand));
  switch (opcode) {
  case Instruction::AddrSpaceCast:
    return in[0];
  case Instruction::ExtractElement: {
    Term lane = in[0].back();
    for (int i = int(in[0].size()) - 2; i >= 0; --i)
      lane = choice(equal(in[1][0], i), in[0][i], lane);
    return {lane};
  }
  case Instruction::InsertElement:
    for (auto [i, lane] : enumerate(in[0]))
      lane = choice(equal(in[2][0], uint64_t(i)), in[1][0], lane);
    return in[0];
  case Instruction::ShuffleVector:
    in[0].append(in[1]);
    return map_to_vector<2>(cast<ShuffleVectorInst>(operation).getShuffleMask(),
                            [&](int from) { return from < 0 ? in[0].back() : in[0][from]; });
  case Instruction::ICmp:
    if (auto predicate = cast<CmpInst>(operation).getPredicate();
        operation.getOperand(0)->getType()->isPointerTy()) {
      size_t part = equal(in[0][0], in[1][0]).is(0) || in[1][0].is(-1) ? 0 : 1;
      return {compareIntegers(cast<ICmpInst>(operation).getSignedPredicate(predicate), in[0][part],
                              in[1][part])};
    }
    break;
  default:
    break;
  }

  unsigned count = termCount(type);
  bool isLanewise = opcode == Instruction::Select ||
                    all_of(in, [&](const Lanes& lanes) { return lanes.size() == count; });
  Lanes result;
  Terms inputs;
  if (!isLanewise || in.empty()) {
    for (const Lanes& lanes : in)
      inputs.append(lanes);
    return in.size() == 1 && opcode != Instruction::ExtractValue
               ? unmodelled(Instruction::getOpcodeName(opcode), inputs, type)
               : unmodelled(std::to_string(freshName()), inputs, type);
  }
  for (unsigned lane = 0; lane < count; ++lane) {
    inputs = map_to_vector<2>(in, [&](const Lanes& lanes) { return lanes[lane % lanes.size()]; });
    auto value = laneResult(operation, inputs);
    if (opcode == Instruction::ExtractValue)
      inputs.push_back(freshName());
    result.push_back(
        value ? *value
              : unmodelled(Instruction::getOpcodeName(opcode), inputs, type->getScalarType())[0]);
  }
  return result;
}

} // namespace clscope::analysis
