#include "analyzers/instrument/watch/design.h"

#include "analyzers/frontend/fpga.h"

#include <clang/AST/Attr.h>
#include <llvm/Support/xxhash.h>

#include <regex>

namespace clscope::instrument {
namespace {

// The emulator's kernels are threads. Unless one that waits gives its core away, each item that
// passes costs a time slice. Since it may then be long in coming back, it reports its wait early.
constexpr auto restCode = R"(#ifdef {}
int sched_yield(void);
int usleep(uint);
void _cs_rest(__private _cs_State* _cs, bool blocking) {{
  uint idle = ++_cs->idle;
  if (idle == (blocking ? 1 : 15)) _cs->ticks |= 255;
  else if (blocking ? idle < 256 : idle > 16) sched_yield();
  else if (blocking && idle % 16 == 0) usleep(500);
}}
#else
#define _cs_rest(state, blocking)
#endif
)";

// Atomics may have only 32 bits.
constexpr auto joinCode = R"(void _cs_sum(volatile __global uint* word, ulong count) {
  if (!count) return;
  uint low = count, high = (count >> 32) + (atomic_add(word, low) > ~low);
  if (high) atomic_add(word + 1, high);
}
void _cs_greatest(volatile __global uint* word, ulong value) {
  if (value) atomic_max(word, (uint)value);
}
)";

constexpr auto answerCode = R"(channel uchar _cs_ask{0}[{1}] __attribute__((depth(1)));
channel ulong _cs_tell{0}[{1}] __attribute__((depth({2})));
void _cs_report{0}(__private _cs_State* _cs, uint replica) {{
  bool asked;
  {4}(_cs_ask{0}[replica], &asked);
  if (!asked) return;
  ulong words[] = {{{3}}};
  for (uint i = 0; i < {2}; ++i) {5}(_cs_tell{0}[replica], words[i]);
}}
)";

uint64_t replicasOf(const WatchedKernel& kernel) { return elementsIn(kernel.shape); }

} // namespace

DesignRewriter::DesignRewriter(const Kernel& program, const Expansion& expansion)
    : Edits(program, expansion), program(program), expansion(expansion) {
  if (StringRef(expansion.text).contains("cl_altera_channels"))
    vendor_ = "altera";
  for (const FunctionDecl* function : program.entries) {
    WatchedKernel kernel{expansion.locate(offsetOf(function->getLocation())),
                         function->getNameAsString(),
                         fpgaAttribute(*function, "autorun").has_value()};
    if (const auto* size = function->getAttr<ReqdWorkGroupSizeAttr>();
        kernel.autorun && size && size->getXDim() * size->getYDim() * size->getZDim() > 1)
      refuse(fmt::format("the autorun kernel {} has several work-items", kernel.name));
    if (kernel.autorun)
      kernel.shape = fpgaAttribute(*function, "num_compute_units").value_or(kernel.shape);
    if (replicasOf(kernel) == 1)
      kernel.shape.clear();
    entries_.push_back({function, Kernel(program.ast, function).functions, std::move(kernel)});
  }
  // The last two are passed by value, so that a hardware compiler sees constant channel indices.
  for (const FunctionDecl* function : program.functions)
    if (!program.entries.contains(function))
      addParameter(function, "__private _cs_State* _cs, uint _cs_kernel, uint _cs_replica");
  program.forEach<CallExpr>([&](const CallExpr* call) {
    if (program.entries.contains(helperOf(call)))
      refuse("one kernel calls another");
    if (helperOf(call))
      addArgument(call, "_cs, _cs_kernel, _cs_replica");
  });
  addState("ulong waits, published");
  addState("uint ticks, idle");
  addState("volatile __global uint* records");
}

std::string DesignRewriter::tick(const FunctionDecl* function) const {
  std::string reports;
  for (auto [number, entry] : llvm::enumerate(entries_))
    if (entry.reached.contains(function))
      reports += fmt::format("_cs_kernel == {0} ? _cs_report{0}(_cs, _cs_replica) : ", number);
  return fmt::format("(++_cs->ticks % 256 ? (void)0 : {}(void)0)", reports);
}

void DesignRewriter::layOut(Entry& entry, uint32_t offset) {
  WatchedKernel& kernel = entry.kernel;
  entry.words = {{"_cs->waits", Word::Join::none}};
  std::map<std::string, uint64_t> kept;
  for (const FunctionDecl* function : entry.reached) {
    const Observations& found = observations[function];
    for (const WatchedLine& line : found.lines)
      kernel.lines.emplace_back(line).word += entry.words.size();
    for (const Tap& tap : found.taps)
      kernel.taps.emplace_back(tap).word += entry.words.size();
    llvm::append_range(entry.words, found.words);
    kept.insert(found.kept.begin(), found.kept.end());
  }
  kernel.offset = offset;
  kernel.words = entry.words.size();
  for (const auto& [array, size] : kept)
    for (uint64_t i = 0; !kernel.autorun && i < size; ++i)
      entry.kept[kernel.words++] = fmt::format("_cs->{}[{}]", array, i);
}

void DesignRewriter::addAnswers(const Entry& entry, size_t number) {
  const WatchedKernel& kernel = entry.kernel;
  std::string replica = "0";
  for (auto [dimension, size] : llvm::enumerate(kernel.shape))
    replica = fmt::format("({}) * {} + get_compute_id({})", replica, size, dimension);
  // It would start again by itself, but with its counts lost.
  atStart(entry.function, fmt::format("const uint _cs_replica = {};\n_cs_again:;", replica));
  atEnd(entry.function, fmt::format("_cs_exit: {};\ngoto _cs_again;", tick(entry.function)));

  std::vector<std::string> values;
  values.reserve(entry.words.size());
  for (const Word& word : entry.words)
    values.push_back(word.value);
  functions_ +=
      fmt::format(answerCode, number, replicasOf(kernel), kernel.words, fmt::join(values, ", "),
                  builtin("read_channel_nb"), builtin("write_channel"));
  for (uint64_t i = 0; i < replicasOf(kernel); ++i) {
    asking_ += fmt::format("  {}(_cs_ask{}[{}], 1);\n", builtin("write_channel"), number, i);
    collecting_ += fmt::format(
        "  for (uint i = 0; i < {}; ++i) records[{} + i] = {}(_cs_tell{}[{}]);\n", kernel.words,
        kernel.offset + i * kernel.words, builtin("read_channel"), number, i);
  }
}

void DesignRewriter::addFlushes(const Entry& entry, size_t number) {
  std::string flush;
  for (auto [i, word] : llvm::enumerate(entry.words)) {
    if (word.join == Word::Join::sum)
      flush += fmt::format("  _cs_sum(_cs->records + {0}, {1}); {1} = 0;\n", 2 * i, word.value);
    else if (word.join == Word::Join::greatest)
      flush += fmt::format("  _cs_greatest(_cs->records + {}, {});\n", 2 * i, word.value);
  }
  functions_ += fmt::format(
      "void _cs_report{}(__private _cs_State* _cs, uint replica) {{\n{}"
      "  if (_cs->waits != _cs->published)\n"
      "    *(volatile __global ulong*)_cs->records = _cs->published = _cs->waits;\n}}\n",
      number, flush);
  addParameter(entry.function, "volatile __global uint* restrict _cs_records");
  atStart(entry.function,
          fmt::format("const uint _cs_replica = 0; _cs->records = _cs_records + {};",
                      2 * entry.kernel.offset));
  atEnd(entry.function, fmt::format("_cs_exit: _cs->waits = 0; _cs_report{}(_cs, 0);", number));
  for (const auto& [word, value] : entry.kept) {
    atStart(entry.function,
            fmt::format("{} = atomic_xchg(_cs->records + {}, 0);", value, 2 * word));
    atEnd(entry.function, fmt::format("atomic_add(_cs->records + {}, {});", 2 * word, value));
  }
}

Watched DesignRewriter::finish() {
  Watched watched;
  for (auto [number, entry] : llvm::enumerate(entries_)) {
    layOut(entry, watched.words);
    watched.words += entry.kernel.words * replicasOf(entry.kernel);
    atStart(entry.function,
            fmt::format("_cs_State _cs_state = {{0}}; __private _cs_State* _cs = &_cs_state; "
                        "const uint _cs_kernel = {};",
                        number));
    entry.kernel.autorun ? addAnswers(entry, number) : addFlushes(entry, number);
    watched.kernels.push_back(entry.kernel);
  }
  program.forEach<ReturnStmt>([&](const ReturnStmt* exit) {
    if (program.entries.contains(program.functionOf(exit)))
      jumpToExit(exit);
  });

  bool usesChannels = !asking_.empty() || !declarations_.empty();
  watched.text = fmt::format(
      "// Rewritten by clscope to count its lines and channels.\n{}typedef struct {{\n{}}} "
      "_cs_State;\n{}{}{}{}{}",
      usesChannels ? fmt::format("#pragma OPENCL EXTENSION cl_{}_channels : enable\n", vendor_)
                   : "",
      state_, fmt::format(restCode, emulatedMacro), joinCode, declarations_, functions_,
      Edits::program());
  watched.collector = fmt::format("{}{:016x}", collectorPrefix, llvm::xxh3_64bits(watched.text));
  watched.text +=
      fmt::format("\n{}__kernel void {}(volatile __global ulong* restrict records) {{\n{}{}}}\n",
                  usesChannels ? "__attribute__((max_global_work_dim(0)))\n" : "",
                  watched.collector, asking_, collecting_);
  return watched;
}

Expansion withoutSchedulingPragmas(Expansion expansion) {
  static const std::regex promise("\n#pragma (ii|ivdep)\\b[^\n]*\n");
  for (auto& [offset, pragmas] : expansion.loopPragmas)
    pragmas = std::regex_replace(pragmas, promise, "");
  return expansion;
}

} // namespace clscope::instrument
