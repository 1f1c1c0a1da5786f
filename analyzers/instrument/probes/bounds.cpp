#include "analyzers/instrument/probes/probes.h"

namespace clscope::instrument {
namespace {

class BoundsProbe {
public:
  explicit BoundsProbe(Rewriter& rewriter)
      : rewriter_(rewriter), kernel_(rewriter.kernel), origins_(rewriter.origins) {}

  void run() {
    describeAllocations();
    addScratch();
    rewriter_.addState("uint", "strayed", "0");
    kernel_.forEach<CastExpr>([&](const CastExpr* cast) {
      pointersAreCast_ |=
          cast->getType()->isPointerType() &&
          (cast->getCastKind() == CK_BitCast || cast->getCastKind() == CK_IntegralToPointer ||
           isa<ExplicitCastExpr>(cast));
    });
    alignVariables();
    // Telling the compiler the range of a local ID lets it drop most checks on tiles.
    kernel_.forEach<CallExpr>([&](const CallExpr* call) {
      if (builtinName(call) == "get_local_id" && !rewriter_.request.isCpu)
        if (uint64_t axis = kernel_.constantOf(call->getArg(0)).value_or(3); axis < 3)
          rewriter_.wrap(
              call, "((size_t)((uint)",
              fmt::format(" & {}u))", llvm::PowerOf2Ceil(rewriter_.request.local[axis]) - 1));
    });
    for (const Access& access : rewriter_.accesses)
      if (access.variable)
        checkVariable(access);
      else
        checkPointer(access);
  }

private:
  void describeAllocations() {
    auto& allocations = rewriter_.result.allocations;
    allocations.push_back({});
    for (uint32_t number = 1; number < origins_.count(); ++number) {
      const VarDecl* variable = origins_.variableOf(number);
      Allocation& allocation =
          allocations.emplace_back(variable->getNameAsString(), *origins_.spaceOf(number));
      QualType element = kernel_.ast.getBaseElementType(variable->getType());
      if (origins_.isBuffer(number)) {
        element = element->getPointeeType();
        allocation.parameter = cast<ParmVarDecl>(variable)->getFunctionScopeIndex();
        rewriter_.addHidden("size_t", fmt::format("size{}", number));
      } else {
        allocation.bytes = kernel_.sizeOf(variable->getType());
      }
      allocation.elementBytes =
          element->isIncompleteType() ? 1 : std::max<uint64_t>(kernel_.sizeOf(element), 1);
    }
  }

  /// Scratch space and shadow move variables about, which must not decide what is misaligned.
  void alignVariables() {
    llvm::DenseMap<const Decl*, uint64_t> needed;
    for (const Access& access : rewriter_.accesses)
      for (uint32_t number : origins_.of(access))
        if (number != Origins::unknown && !origins_.isBuffer(number))
          needed[origins_.variableOf(number)] =
              std::max(needed[origins_.variableOf(number)], access.alignment);
    kernel_.forEach<DeclStmt>([&](const DeclStmt* statement) {
      uint64_t alignment = 0;
      for (const Decl* variable : statement->decls())
        if (needed.lookup(variable) > 1 &&
            needed[variable] > uint64_t(kernel_.ast.getDeclAlign(variable).getQuantity()))
          alignment = std::max(alignment, needed[variable]);
      if (alignment && kernel_.isStatement(statement))
        rewriter_.surround(statement, fmt::format("__attribute__((aligned({})))", alignment));
    });
  }

  /// A contained access goes to scratch space in its own address space.
  void addScratch() {
    std::map<Space, uint64_t> largest;
    for (const Access& access : rewriter_.accesses)
      if (access.space && access.isMemory())
        largest[*access.space] = std::max(largest[*access.space], access.size);
    for (auto [space, size] : largest) {
      uint64_t alignment = std::min<uint64_t>(llvm::PowerOf2Ceil(size), 128);
      std::string array = fmt::format("uchar _cs_scratch{}[{}] __attribute__((aligned({})))",
                                      int(space), size, alignment);
      if (space == Space::constant) {
        rewriter_.addCode(fmt::format("__constant {} = {{0}};", array));
      } else if (space == Space::private_ ||
                 (space == Space::local && rewriter_.freeLocalBytes >= size + alignment)) {
        rewriter_.atStart(kernel_.entry, fmt::format("{} {};", spell(space), array));
        rewriter_.addState(fmt::format("{} uchar*", spell(space)),
                           fmt::format("scratch{}", int(space)),
                           fmt::format("_cs_scratch{}", int(space)));
        rewriter_.freeLocalBytes -= space == Space::local ? size + alignment : 0;
        hasLocalScratch_ |= space == Space::local;
      }
    }
  }

  std::string scratchFor(const Access& access, const Origins::Set& candidates) const {
    if (!access.space || access.space == Space::global)
      return fmt::format("(__global uchar*)_cs->faults + {}",
                         access.writes ? "_CS_SCRATCH / 2" : "0");
    // With local memory full, the start of the allocation is at least a place that exists.
    if (access.space == Space::local && !hasLocalScratch_)
      return access.variable || candidates.empty()
                 ? "variable"
                 : fmt::format("_cs->base{}", *candidates.begin());
    return fmt::format("_cs{}scratch{}", access.space == Space::constant ? "_" : "->",
                       int(*access.space));
  }

  /// Checks each index against its bound, which compilers can often settle, or hoist out of a loop.
  void checkVariable(const Access& access) {
    bool mayStray = false;
    for (const ArraySubscriptExpr* subscript : access.subscripts) {
      const auto* array = kernel_.ast.getAsConstantArrayType(
          subscript->getBase()->IgnoreParenImpCasts()->getType());
      if (!array ||
          kernel_.constantOf(subscript->getIdx()).value_or(UINT64_MAX) < array->getZExtSize())
        continue;
      mayStray = true;
      std::string type = spell(subscript->getIdx()->getType());
      std::string check = rewriter_.addFunction(fmt::format(
          "{0} $(__private _cs_State* _cs, uint site, uint bound, {0} index) {{\n"
          "  if (index >= 0 && index < bound) return index;\n"
          "  {1};\n  _cs->strayed = {2};\n  return 0;\n}}",
          type, faultCall(Fault::index, "0", "index", "bound"), int(access.isMemory())));
      rewriter_.wrap(
          subscript->getIdx(),
          fmt::format("{}(_cs, {}, {}, (", check, rewriter_.siteOf(access), array->getZExtSize()),
          "))");
    }
    if (!access.isMemory() || access.space == Space::constant)
      return;
    Hook& hook = rewriter_.hookOf(access);
    hook.variable = "&" + access.variable->getNameAsString();
    if (mayStray)
      hook.body += fmt::format("  if (_cs->strayed) {{ _cs->strayed = 0; return {}; }}\n",
                               scratchFor(access, {}));
    hook.body += fmt::format("  uint id = {};\n  size_t offset = p - variable;\n",
                             origins_.numberOf(access.variable));
  }

  void checkPointer(const Access& access) {
    Origins::Set candidates = origins_.of(access);
    Hook& hook = rewriter_.hookOf(access);
    bool open = candidates.erase(Origins::unknown);
    if (open)
      rewriter_.noteUnchecked(access.node, "this pointer may lead into a literal or a table of "
                                           "pointers, whose bounds are not known");
    bool tracked = hook.origin != "0";
    hook.body += fmt::format(
        "  uint id = {};\n  size_t offset = 0, at;\n  bool inside = false;\n",
        tracked ? "*origin" : std::to_string(candidates.empty() ? 0 : *candidates.begin()));
    for (uint32_t number : candidates) {
      const Allocation& allocation = rewriter_.result.allocations[number];
      hook.body += fmt::format("  if (id == {0} || id == 0) {{\n"
                               "    at = (size_t)p - (size_t)({1} uchar*)_cs->base{0};\n"
                               "    inside = {2} >= {3} && at <= {2} - {3};\n"
                               "    if (inside || id) {{ id = {0}; offset = at; }}\n  }}\n",
                               number, spell(access.space),
                               allocation.parameter ? fmt::format("_cs->size{}", number)
                                                    : fmt::format("(size_t){}", allocation.bytes),
                               access.size);
    }
    auto contain = [&](const std::string& condition, Fault fault) {
      hook.body += fmt::format("  if ({}) {{ {}; return {}; }}\n", condition,
                               faultCall(fault, "id", "offset"), scratchFor(access, candidates));
    };
    contain(open ? "!inside && id" : "!inside", Fault::outside);
    if (access.alignment > 1 && (pointersAreCast_ || access.step))
      contain(fmt::format("(size_t)p & {}", access.alignment - 1), Fault::misaligned);
  }

  Rewriter& rewriter_;
  const Kernel& kernel_;
  const Origins& origins_;
  bool pointersAreCast_ = false;
  bool hasLocalScratch_ = false;
};

} // namespace

void addBoundsProbe(Rewriter& rewriter) { BoundsProbe(rewriter).run(); }

} // namespace clscope::instrument
