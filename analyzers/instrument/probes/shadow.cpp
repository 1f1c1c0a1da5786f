// Local memory has one cell for each granule, which compares a group's work-items between barriers.
// Global memory has one that compares all work-items; or, if barriers order its accesses, one that
// compares groups and one that compares a group's work-items.

#include "analyzers/instrument/phases.h"
#include "analyzers/instrument/probes/probes.h"
#include "analyzers/instrument/probes/shadow_code.h"

#include <bit>
#include <numeric>

namespace clscope::instrument {
namespace {

bool conflict(const Access& a, const Access& b) {
  return (a.writes || b.writes) && !(a.atomic && b.atomic);
}

class ShadowProbe {
public:
  explicit ShadowProbe(Rewriter& rewriter)
      : rewriter_(rewriter), kernel_(rewriter.kernel), request_(rewriter.request),
        allocations_(rewriter.result.allocations), phases_(kernel_),
        words_(request_.has(Probe::writtenValues) ? 2 : 1) {}

  void run() {
    countBarriers();
    gatherAccesses();
    chooseLayouts();
    addCode();
    placeShadows();
    for (const auto& [access, uses] : uses_)
      observe(*access, uses);
  }

private:
  /// Aliased arguments share the shadow of the allocation that they are part of.
  struct Use {
    uint32_t allocation, owner;
    uint64_t offset;
    bool mayRace = false;
  };
  struct Shadow {
    std::vector<const Access*> accesses;
    uint64_t granule = 16;
    bool mayRace = false, inLocalMemory = false;
    uint64_t firstCell = 0;
  };

  void countBarriers() {
    rewriter_.addState("uint", "localEpoch", "0");
    rewriter_.addState("uint", "globalEpoch", "0");

    kernel_.forEach<CallExpr>([&](const CallExpr* call) {
      StringRef name = builtinName(call);
      if (name == "sub_group_barrier")
        rewriter_.noteUnchecked(call,
                                "the order that this gives is not known, so races may be false");
      bool waits = name == "wait_group_events";
      if (!isCollective(call) || !(waits || name.ends_with("barrier")))
        return;
      constexpr uint64_t globalFence = 2;
      copies_ |= waits;
      ordersGlobal_ |=
          waits || (kernel_.constantOf(call->getArg(0)).value_or(globalFence) & globalFence);
      rewriter_.wrap(call, "(",
                     fmt::format(", _cs_fenced(_cs, {}, {}))",
                                 rewriter_.siteOf(call, SiteKind::barrier),
                                 waits ? "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE"
                                       : rewriter_.originalTextOf(call->getArg(0))));
    });
  }

  void gatherAccesses() {
    for (const Access& access : rewriter_.accesses) {
      for (uint32_t number : rewriter_.origins.of(access)) {
        const Allocation& allocation = allocations_[number];
        if (allocation.space != Space::global && allocation.space != Space::local)
          continue;
        Use use{number, number, 0};
        if (const auto* facts =
                allocation.parameter ? &request_.arguments.at(*allocation.parameter) : nullptr;
            facts && facts->aliasOf)
          use = {number, rewriter_.origins.numberOf(kernel_.entry->getParamDecl(*facts->aliasOf)),
                 facts->aliasOffset};
        uses_[&access].push_back(use);
        Shadow& shadow = shadows_[use.owner];
        shadow.accesses.push_back(&access);
        shadow.granule = std::gcd(shadow.granule, std::gcd(access.alignment, use.offset));
        for (const Access::Range& range : access.ranges)
          shadow.granule = std::gcd(shadow.granule, std::gcd(range.offset, range.size));
      }
    }
    for (auto& [access, uses] : uses_) {
      std::set<unsigned> phases = phases_.of(access->operation);
      std::set<uint32_t> coloursTaken;
      for (Use& use : uses) {
        Shadow& shadow = shadows_[use.owner];
        for (const Access* other : shadow.accesses) {
          use.mayRace = use.mayRace ||
                        (conflict(*access, *other) &&
                         (!isLocal(use.owner) ||
                          llvm::any_of(phases_.of(other->operation),
                                       [&](unsigned phase) { return phases.contains(phase); })));
          if (colours_.contains(other))
            coloursTaken.insert(colours_[other]);
        }
        // Whatever initializes local memory must leave its mark, even if it cannot race.
        use.mayRace |= isLocal(use.owner) && access->writes && !access->reads;
        shadow.mayRace |= use.mayRace;
      }
      if (llvm::none_of(uses, [](const Use& use) { return use.mayRace; }))
        continue;
      uint32_t& colour = colours_[access];
      while (coloursTaken.contains(colour))
        ++colour;
      highestColour_ = std::max(highestColour_, colour);
      rewriter_.result.sites[rewriter_.siteOf(*access)].colour = colour;
    }
  }

  bool isLocal(uint32_t allocation) const { return allocations_[allocation].space == Space::local; }

  void chooseLayouts() {
    constexpr uint32_t room = 32 - cell::flagBits, leastEpochBits = 12;
    auto layout = [&](uint64_t population, uint32_t reserved) {
      auto who = uint32_t(std::bit_width(population - 1));
      return CellLayout{
          std::min<uint32_t>(std::bit_width(highestColour_), room - std::min(room, who + reserved)),
          who};
    };
    // An asynchronous copy counts as one more work-item.
    auto& layouts = rewriter_.result.layouts = {
        layout(request_.groupSize() + copies_, leastEpochBits),
        layout(request_.groupCount() * request_.groupSize(), 0), layout(request_.groupCount(), 0)};
    if (layouts[int(Rival::group)].whoBits > room)
      refuse("races cannot be checked among more than 2^27 work-groups");
    ordersGlobal_ |= layouts[int(Rival::item)].whoBits > room;
    epochShift_ = cell::flagBits + layouts[0].colourBits + layouts[0].whoBits;
  }

  void addCode() {
    for (auto [name, value] : std::initializer_list<std::pair<const char*, uint64_t>>{
             {"READ", cell::read},
             {"WRITTEN", cell::written},
             {"ATOMIC", cell::atomic},
             {"MANY", cell::many},
             {"INITIALIZED", cell::initialized},
             {"RACE", int(Fault::race)},
             {"WRITE_RACE", int(Fault::writeRace)},
             {"SAME_VALUE", int(Fault::sameValue)},
             {"TOO_MANY_BARRIERS", int(Fault::tooManyBarriers)},
             {"VALUES", words_ - 1},
             {"EPOCHS", 1U << (32 - epochShift_)}})
      rewriter_.define(name, value);
    rewriter_.addCode(shadowCommonCode);
    for (Space space : {Space::global, Space::local})
      rewriter_.addCode(fmt::format("#define _CS_TOUCH _cs_touch{0}\n#define _CS_SPACE "
                                    "{0}\n#define _CS_SWAP(cell, old, next) {1}\n{2}"
                                    "#undef _CS_TOUCH\n#undef _CS_SPACE\n#undef _CS_SWAP",
                                    spell(space),
                                    space == Space::local && request_.serialGroups
                                        ? "(*(cell) = next, old)"
                                        : "atomic_cmpxchg(cell, old, next)",
                                    shadowTouchCode));
  }

  void placeShadows() {
    uint64_t localCells = 0;
    rewriter_.addHidden("__global uint*", "shadow");
    rewriter_.addHidden("size_t", "windowStart");
    rewriter_.addHidden("size_t", "windowSize");
    for (auto& [number, shadow] : shadows_) {
      Allocation& allocation = allocations_[number];
      uint64_t bytes = allocation.parameter
                           ? request_.arguments.at(*allocation.parameter).localBytes
                           : allocation.bytes;
      uint64_t cells = llvm::divideCeil(bytes, shadow.granule) * words_;
      shadow.inLocalMemory =
          isLocal(number) && 4 * (localCells + cells) + 64 <= rewriter_.freeLocalBytes;
      if (shadow.inLocalMemory) {
        shadow.firstCell = std::exchange(localCells, localCells + cells);
      } else if (isLocal(number) || shadow.mayRace) {
        allocation.granule = shadow.granule;
        allocation.cells = words_ * (!isLocal(number) && ordersGlobal_ ? 2 : 1);
        shadow.firstCell = isLocal(number) ? cells : 0;
        rewriter_.addHidden("size_t", fmt::format("cell{}", number));
      }
    }
    if (localCells == 0)
      return;
    rewriter_.freeLocalBytes -= 4 * localCells;
    rewriter_.addLocalArray("uint", "localShadow", localCells);
    rewriter_.atStart(kernel_.entry,
                      fmt::format("_cs_clearLocal(_cs_localShadow, {}); _cs_sync();", localCells));
  }

  /// Code that marks `cell`, and gives what it held.
  std::string touch(const Access& access, const Use& use, Rival rival, const std::string& cell) {
    const CellLayout& layout = rewriter_.result.layouts[int(rival)];
    const Shadow& shadow = shadows_[use.owner];
    uint32_t whoShift = cell::flagBits + layout.colourBits;
    uint32_t flags =
        access.atomic ? cell::atomic : access.reads * cell::read | access.writes * cell::written;
    flags |= access.writes * cell::initialized |
             (colours_[&access] & ((1 << layout.colourBits) - 1)) << cell::flagBits;
    static constexpr const char* who[] = {"(_cs->copying ? _CS_GROUP_SIZE : _cs_item())",
                                          "(uint)(_cs_group() * _CS_GROUP_SIZE + _cs_item())",
                                          "(uint)_cs_group()"};
    bool hasEpoch = rival == Rival::groupMate;
    std::string epoch = !hasEpoch            ? "0"
                        : isLocal(use.owner) ? "_cs->localEpoch"
                                             : "_cs->globalEpoch";
    return fmt::format("({0} >= _CS_EPOCHS ? _CS_INITIALIZED : _cs_touch{1}(_cs, {2}, {3}u | {4} "
                       "<< {5} | {0} << {6}, {7}u, {8}u, "
                       "site, id, offset + at, {9}, extra ? extra + at : 0, {10}))",
                       epoch, spell(shadow.inLocalMemory ? Space::local : Space::global), cell,
                       flags, who[int(rival)], whoShift, epochShift_,
                       ((1ULL << layout.whoBits) - 1) << whoShift,
                       hasEpoch ? ~0U << epochShift_ : 0, int(rival), shadow.granule);
  }

  /// Code for the granule that starts `at` bytes into the access.
  std::string granuleCode(const Access& access, const Use& use) {
    const Shadow& shadow = shadows_[use.owner];
    uint64_t cells = shadow.inLocalMemory ? words_ : allocations_[use.owner].cells;
    std::string index =
                    fmt::format("(offset + at + {}) / {} * {}", use.offset, shadow.granule, cells),
                code;
    if (shadow.inLocalMemory)
      code = fmt::format("volatile __local uint* cell = _cs->localShadow + {} + (uint){};",
                         shadow.firstCell, index);
    else
      code = fmt::format(
          "size_t index = _cs->cell{} + {}{} - _cs->windowStart;\n"
          "      if (index >= _cs->windowSize) {{ anySet = true; continue; }}\n"
          "      volatile __global uint* cell = _cs->shadow + index;",
          use.owner, isLocal(use.owner) ? fmt::format("_cs_group() * {} + ", shadow.firstCell) : "",
          index);
    if (!isLocal(use.owner) && !ordersGlobal_)
      return fmt::format("{}\n      {};", code, touch(access, use, Rival::item, "cell"));
    // Once groups are found to race, the second cell mixes their work-items up.
    if (!isLocal(use.owner))
      return fmt::format(
          "{}\n      uint old = {};\n      if (!(old & _CS_KINDS) || (!(old & _CS_MANY) && "
          "old >> {} == (uint)_cs_group())) {};",
          code, touch(access, use, Rival::group, "cell"),
          cell::flagBits + rewriter_.result.layouts[int(Rival::group)].colourBits,
          touch(access, use, Rival::groupMate, fmt::format("cell + {}", words_)));
    return fmt::format("{}\n      if ({} & _CS_INITIALIZED) anySet = true; else allSet = false;",
                       code,
                       use.mayRace ? touch(access, use, Rival::groupMate, "cell")
                                   : "(_cs->localEpoch >= _CS_EPOCHS ? _CS_INITIALIZED : *cell)");
  }

  void observe(const Access& access, const std::vector<Use>& uses) {
    Hook& hook = rewriter_.hookOf(access);
    for (const Use& use : uses) {
      if (!use.mayRace && !isLocal(use.owner))
        continue;
      hook.body += fmt::format(
          "  if (id == {} && !_cs->waiting) {{\n    bool anySet = false, allSet = true;\n",
          use.allocation);
      for (const Access::Range& range : access.ranges)
        hook.body += fmt::format("    for (uint at = {}; at < {}; at += {}) {{\n      {}\n    }}\n",
                                 range.offset, range.offset + range.size,
                                 shadows_[use.owner].granule, granuleCode(access, use));
      // A struct may be copied with its padding, or some of its members, unset.
      if (isLocal(use.owner) && access.reads)
        hook.body +=
            fmt::format("    if (!{}) {};\n", access.type->isRecordType() ? "anySet" : "allSet",
                        faultCall(Fault::uninitialized, "id", "offset"));
      hook.body += "  }\n";
    }
    if (words_ == 2 && access.writes && !access.reads)
      exposeValue(access, hook);
  }

  /// Has the value ready before the address, so that the hook can see it.
  void exposeValue(const Access& access, Hook& hook) {
    const auto* assignment = dyn_cast<BinaryOperator>(access.operation);
    if (!assignment || assignment->getLHS()->IgnoreParens() != access.node ||
        !(access.type->isRealType() || access.type->isVectorType()))
      return;
    std::string value = rewriter_.temporary(kernel_.functionOf(assignment), spell(access.type));
    hook.extra = "&" + value;
    rewriter_.replace(assignment, [=, &rewriter = rewriter_] {
      return fmt::format("({0} = {1}, {2} = {0})", value, rewriter.textOf(assignment->getRHS()),
                         rewriter.textOf(assignment->getLHS()));
    });
  }

  Rewriter& rewriter_;
  const Kernel& kernel_;
  const InstrumentRequest& request_;
  std::vector<Allocation>& allocations_;
  Phases phases_;
  uint32_t words_;
  std::map<const Access*, std::vector<Use>> uses_;
  std::map<uint32_t, Shadow> shadows_;
  std::map<const Access*, uint32_t> colours_;
  uint32_t highestColour_ = 0, epochShift_ = 0;
  bool ordersGlobal_ = false, copies_ = false;
};

} // namespace

void addShadowProbe(Rewriter& rewriter) { ShadowProbe(rewriter).run(); }

} // namespace clscope::instrument
