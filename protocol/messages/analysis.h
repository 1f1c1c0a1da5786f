#pragma once

// What static analysis says of a kernel, and how a worker is asked for it.

#include "protocol/messages/channel.h"
#include "protocol/messages/device_profile.h"
#include "protocol/messages/kernel.h"
#include "protocol/messages/source.h"

namespace clscope {

CLSCOPE_ENUM(ProofStatus, proved, refuted, unknown)

struct PropertyVerdict {
  /// The rule whose faults the kernel is free of, if proved.
  std::string property;
  ProofStatus status = ProofStatus::unknown;
  /// Why it holds, the witness against it, or why it is unknown.
  std::string reason;
  std::vector<std::string> assumptions;
};
CLSCOPE_FIELDS(PropertyVerdict, property, status, reason, assumptions)

/// Arithmetic counts once for each lane of a vector. Constant memory counts as global.
struct InstructionMix {
  uint64_t alu = 0;
  uint64_t float_ = 0;
  uint64_t special = 0;
  uint64_t global = 0;
  uint64_t local = 0;
  uint64_t image = 0;
  uint64_t atomic = 0;
  uint64_t branch = 0;
  uint64_t barrier = 0;
};
CLSCOPE_FIELDS(InstructionMix, alu, float_, special, global, local, image, atomic, branch, barrier)

struct StaticCost {
  /// As written, with helpers inlined.
  InstructionMix instructions;
  /// For a work-item that takes every branch, with loops multiplied out. A loop whose trip count is
  /// unknown counts once.
  InstructionMix perWorkItem;
  uint64_t globalBytesRead = 0;
  uint64_t globalBytesWritten = 0;
  uint64_t localBytesRead = 0;
  uint64_t localBytesWritten = 0;
};
CLSCOPE_FIELDS(StaticCost, instructions, perWorkItem, globalBytesRead, globalBytesWritten,
               localBytesRead, localBytesWritten)

struct LineCost : StaticCost {
  std::string file;
  uint32_t line = 0;
};
CLSCOPE_FIELDS_WITH_BASE(LineCost, StaticCost, file, line)

struct LoopCost : Location {
  /// The most that any work-item makes. Unset if that depends on data or on an unknown argument.
  std::optional<uint64_t> trips;
};
CLSCOPE_FIELDS_WITH_BASE(LoopCost, Location, trips)

struct AccessPattern : Location {
  std::string array;
  bool local = false;
  bool write = false;
  uint64_t bytes = 0;
  /// From one work-item to the next. Unset if irregular or unknown.
  std::optional<int64_t> strideBytes;
  /// For the first wave: cache lines touched, or passes through the banks of local memory.
  std::optional<uint32_t> transactions;
  std::optional<uint32_t> idealTransactions;
};
CLSCOPE_FIELDS_WITH_BASE(AccessPattern, Location, array, local, write, bytes, strideBytes,
                         transactions, idealTransactions)

struct RegisterUse {
  /// Counted by a real back end, or modelled from live values. `method` says which and how.
  Origin origin = Origin::modelled;
  std::string method;
  /// 32-bit registers for each work-item.
  uint32_t vector = 0;
  std::optional<uint32_t> scalar;
  std::optional<uint32_t> spills;
  std::optional<uint64_t> scratchBytes;
};
CLSCOPE_FIELDS(RegisterUse, origin, method, vector, scalar, spills, scratchBytes)

struct Occupancy {
  Origin origin = Origin::modelled;
  /// Waves resident on one compute unit, in groups of `groupSize`, and the most that it can hold.
  uint32_t waves = 0;
  uint32_t maxWaves = 0;
  uint64_t groupSize = 0;
  /// "registers", "local memory", "work-group size" or "nothing".
  std::string limiter;
};
CLSCOPE_FIELDS(Occupancy, origin, waves, maxWaves, groupSize, limiter)

struct AssemblyLine {
  std::string text;
  /// The source that it came from, where known.
  std::optional<std::string> file;
  std::optional<uint32_t> line;
};
CLSCOPE_FIELDS(AssemblyLine, text, file, line)

struct KernelAnalysis : Signature {
  std::vector<PropertyVerdict> verdicts;
  /// Of `cost`, `lines`, `loops` and `accesses`.
  Origin origin = Origin::modelled;
  StaticCost cost;
  std::vector<LineCost> lines;
  std::vector<LoopCost> loops;
  std::vector<AccessPattern> accesses;
  uint64_t localMemoryBytes = 0;
  uint64_t privateMemoryBytes = 0;
  /// The work-group size, given or assumed. Unset where it is neither.
  std::optional<uint64_t> groupSize;
  RegisterUse registers;
  std::optional<Occupancy> occupancy;
  /// AMD assembly or PTX, on request.
  std::vector<AssemblyLine> assembly;
  std::optional<std::string> ir;
  /// What could not be given, each with why.
  std::vector<std::string> missing;
  /// The time that this kernel took to analyse, parsing and code generation aside.
  uint64_t analysisNs = 0;
};
CLSCOPE_FIELDS_WITH_BASE(KernelAnalysis, Signature, verdicts, origin, cost, lines, loops, accesses,
                         localMemoryBytes, privateMemoryBytes, groupSize, registers, occupancy,
                         assembly, ir, missing, analysisNs)

/// `listed` repeats its values to the end; `hidden` is data that exists but is too large to send.
CLSCOPE_ENUM(Contents, any, random, range, listed, hidden)

struct ArgumentFact {
  /// The size of a buffer; 0 for a null pointer.
  std::optional<uint64_t> bytes;
  Contents contents = Contents::any;
  /// The bytes of a value, or of listed contents.
  std::vector<uint8_t> data;
  /// The earlier argument that this one points into, and how many bytes into it.
  std::optional<uint32_t> alias;
  uint64_t offset = 0;
};
CLSCOPE_FIELDS(ArgumentFact, bytes, contents, data, alias, offset)

/// What is known of a kernel's launch. Any part may be empty.
struct LaunchFacts {
  std::string kernel;
  std::vector<uint64_t> global;
  std::vector<uint64_t> local;
  std::vector<uint64_t> offset;
  std::map<std::string, ArgumentFact> arguments;
};
CLSCOPE_FIELDS(LaunchFacts, kernel, global, local, offset, arguments)

struct SourceAnalysis {
  std::vector<Finding> findings;
  std::vector<KernelAnalysis> kernels;
  std::vector<FpgaChannel> channels;
};
CLSCOPE_FIELDS(SourceAnalysis, findings, kernels, channels)

struct AnalyzeSourceRequest : SourceInput {
  static constexpr auto method = "analyze";
  using Result = SourceAnalysis;
  DeviceProfile profile;
  std::vector<LaunchFacts> launches;
  /// Analyses only this kernel.
  std::optional<std::string> kernel;
  bool ir = false;
  /// So that several workers can divide a file's kernels. Their results join in order.
  uint32_t share = 0, shares = 1;
};
CLSCOPE_FIELDS_WITH_BASE(AnalyzeSourceRequest, SourceInput, profile, launches, kernel, ir, share,
                         shares)

struct GeneratedKernel {
  std::optional<RegisterUse> registers;
  std::vector<AssemblyLine> assembly;
};
CLSCOPE_FIELDS(GeneratedKernel, registers, assembly)

struct GeneratedCode {
  std::map<std::string, GeneratedKernel> kernels;
  /// The whole program's PTX.
  std::string ptx;
  /// Functions that the code calls and that libclc lacks.
  std::vector<std::string> undefined;
};
CLSCOPE_FIELDS(GeneratedCode, kernels, ptx, undefined)

struct GenerateCodeRequest : SourceInput {
  static constexpr auto method = "generateCode";
  using Result = GeneratedCode;
  DeviceProfile profile;
};
CLSCOPE_FIELDS_WITH_BASE(GenerateCodeRequest, SourceInput, profile)

} // namespace clscope
