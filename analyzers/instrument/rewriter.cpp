#include "analyzers/instrument/rewriter.h"

#include "analyzers/instrument/uniformity.h"

#include <clang/AST/Attr.h>

namespace clscope::instrument {
namespace {

constexpr auto commonCode = R"(
#define _CS_INLINE __attribute__((always_inline))
#define _CS_GROUP_SIZE (_CS_LOCAL_X * _CS_LOCAL_Y * _CS_LOCAL_Z)
_CS_INLINE uint _cs_item(void) {
  uint item = get_local_id(0);
  if (_CS_LOCAL_Y > 1) item += _CS_LOCAL_X * (uint)get_local_id(1);
  if (_CS_LOCAL_Z > 1) item += _CS_LOCAL_X * _CS_LOCAL_Y * (uint)get_local_id(2);
  return item;
}
_CS_INLINE size_t _cs_group(void) {
  return get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2));
}
_CS_INLINE uint _cs_items(void) {
  return _CS_EVEN_GROUPS ? _CS_GROUP_SIZE : get_local_size(0) * get_local_size(1) * get_local_size(2);
}
// Numbers a group's work-items from 0 to _cs_items(), even in a last group that is smaller.
_CS_INLINE uint _cs_rank(void) {
  return _CS_EVEN_GROUPS ? _cs_item()
      : get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
}
_CS_INLINE void _cs_sync(void) { barrier(CLK_LOCAL_MEM_FENCE); }
_CS_INLINE void _cs_clearLocal(volatile __local uint* words, uint count) {
  for (uint i = _cs_rank(); i < count; i += _cs_items()) words[i] = 0;
}
)";

bool hasCall(const Stmt* node) {
  return node && (isa<CallExpr>(node) || llvm::any_of(node->children(), hasCall));
}

} // namespace

Rewriter::Rewriter(const Kernel& kernel, const Expansion& expansion,
                   const InstrumentRequest& request)
    : Edits(kernel, expansion), kernel(kernel), request(request), accesses(accessesOf(kernel)),
      origins(kernel, accesses), uniformBarriers(barriersAreUniform(kernel, accesses, origins)),
      freeLocalBytes(request.freeLocalBytes), expansion_(expansion), hooks_(accesses.size()) {
  atStart(kernel.entry, "_cs_State _cs_state; __private _cs_State* _cs = &_cs_state;");
  // Set while a work-item only keeps the others company. See probes/divergence.cpp.
  addState("uint", "waiting", "0");
  for (const FunctionDecl* helper : llvm::drop_begin(kernel.functions))
    addParameter(helper, "__private _cs_State* _cs");
  kernel.forEach<CallExpr>([&](const CallExpr* call) {
    if (helperOf(call))
      addArgument(call, "_cs");
  });
  // A call that is not evaluated would lack that argument.
  kernel.forEach<UnaryExprOrTypeTraitExpr>([&](const UnaryExprOrTypeTraitExpr* size) {
    if (auto value = kernel.constantOf(size); value && hasCall(size))
      replace(size, [=] { return fmt::format("(({}){})", spell(size->getType()), *value); });
  });

  bool evenGroups = true;
  for (size_t i = 0; i < 3; ++i) {
    define(std::string("LOCAL_") + "XYZ"[i], request.local[i]);
    evenGroups &= request.global[i] % request.local[i] == 0;
  }
  define("EVEN_GROUPS", evenGroups);
  // This keeps the probes from taking more registers than a group of that size can have.
  if (evenGroups && !kernel.entry->hasAttr<ReqdWorkGroupSizeAttr>())
    addAttribute(kernel.entry,
                 fmt::format("reqd_work_group_size({})", fmt::join(request.local, ", ")));
  addCode(commonCode);
}

void Rewriter::addState(const std::string& type, const std::string& name,
                        const std::string& initial) {
  state_ += fmt::format("  {} {};\n", type, name);
  if (!initial.empty())
    atStart(kernel.entry, fmt::format("_cs->{} = {};", name, initial));
}

void Rewriter::addHidden(const std::string& type, const std::string& name) {
  result.hidden.push_back(name);
  std::string passedAs = type != "size_t"                    ? type
                         : request.dialect.addressBits == 32 ? "uint"
                                                             : "ulong";
  addParameter(kernel.entry, fmt::format("{} _cs_{}", passedAs, name));
  addState(type, name, "_cs_" + name);
}

void Rewriter::addLocalArray(const std::string& type, const std::string& name, uint64_t count) {
  atStart(kernel.entry, fmt::format("__local {} _cs_{}[{}];", type, name, count));
  addState(fmt::format("volatile __local {}*", type), name, "_cs_" + name);
}

void Rewriter::define(const std::string& name, uint64_t value) {
  defines_ += fmt::format("#define _CS_{} {}u\n", name, value);
}

void Rewriter::addCode(const std::string& code) {
  if (added_.try_emplace(code).second)
    code_ += code + "\n";
}

std::string Rewriter::addFunction(const std::string& text) {
  auto [entry, isNew] = added_.try_emplace(text, fmt::format("_cs_f{}", added_.size()));
  if (auto [before, after] = StringRef(text).split('$'); isNew)
    code_ += fmt::format("_CS_INLINE {}{}{}\n", before.str(), entry->second, after.str());
  return entry->second;
}

uint32_t Rewriter::addSite(const Stmt* node, SiteKind kind) {
  const Stmt* shown = conditionOf(node) ? conditionOf(node) : node;
  std::string text = originalTextOf(shown).substr(0, 100);
  std::ranges::replace(text, '\n', ' ');
  const auto* expression = dyn_cast<Expr>(shown);
  result.sites.push_back(
      {locate(shown), kind, text,
       expansion_.locateInMacro(offsetOf(isa<ArraySubscriptExpr>(shown) ? shown->getEndLoc()
                                         : expression                   ? expression->getExprLoc()
                                                                        : shown->getBeginLoc()))});
  return result.sites.size() - 1;
}

uint32_t Rewriter::siteOf(const Stmt* node, SiteKind kind) {
  if (!sites_.contains(node))
    sites_[node] = addSite(node, kind);
  return sites_[node];
}

uint32_t Rewriter::siteOf(const Access& access) {
  if (sites_.contains(&access))
    return sites_[&access];
  const Stmt* shown = access.form == Access::Form::lvalue ? access.node : access.operation;
  while (isa<ExtVectorElementExpr>(kernel.parentOf(shown)))
    shown = kernel.parentOf(shown);
  sites_[&access] = addSite(shown, SiteKind::access);
  Site& site = result.sites.back();
  Origins::Set candidates = origins.of(access);
  candidates.erase(Origins::unknown);
  site.allocations.assign(candidates.begin(), candidates.end());
  site.space = access.space         ? *access.space
               : candidates.empty() ? Space::private_
                                    : *origins.spaceOf(*candidates.begin());
  site.bytes = access.bytesMeant();
  site.reads = access.reads;
  site.writes = access.writes;
  site.atomic = access.atomic;
  site.isVolatile = access.type.isVolatileQualified();
  return sites_[&access];
}

void Rewriter::noteUnchecked(const Stmt* node, const std::string& why) {
  Note note{locate(node), why};
  if (!llvm::is_contained(result.unchecked, note))
    result.unchecked.push_back(note);
}

std::string Rewriter::hookCall(const Access& access, const std::string& address,
                               const std::string& origin) {
  const Hook& hook = hookOf(access);
  std::string bytes = fmt::format("{} uchar*", spell(access.space));
  std::string function = addFunction(fmt::format(
      "{0} $(__private _cs_State* _cs, {0} p, uint site, __private uint* origin, {0} variable,\n"
      "    __private uchar* extra) {{\n{1}  return p;\n}}",
      bytes, hook.body));
  return fmt::format("{1}(_cs, ({0}){2}, {3}, {4}, ({0}){5}, (__private uchar*){6})", bytes,
                     function, address, siteOf(access), origin, hook.variable, hook.extra);
}

void Rewriter::attachHook(const Access& access) {
  std::string pointer = spellPointer(access.type, access.space);
  if (pointer.empty())
    return noteUnchecked(access.node, "this access is not observed, since its type has no name");
  // "@" marks where the user's expression goes.
  std::string text =
      hookCall(access, access.form == Access::Form::lvalue ? "&(@)" : "(@)", hookOf(access).origin);
  if (access.step) {
    std::string step = temporary(kernel.functionOf(access.node), "size_t");
    const auto* call = cast<CallExpr>(access.operation);
    text.insert(text.find("(@)") + 3, fmt::format(" + {} * {}", step, access.stride));
    replace(call, [=, this] {
      return fmt::format("({} = {}, {}({}0, {}))", step,
                         textOf(call->getArg(call->getNumArgs() - 2)), builtinName(call).str(),
                         call->getNumArgs() == 3 ? textOf(call->getArg(0)) + ", " : "",
                         textOf(call->getArg(call->getNumArgs() - 1)));
    });
  }
  if (access.form != Access::Form::lvalue)
    text = fmt::format("(({}){})", pointer, text);
  else if (access.alignment < kernel.ast.getTypeAlign(access.type.getCanonicalType()) / 8)
    text = fmt::format("((({} struct __attribute__((packed)) {{ {} value; }}*){})->value)",
                       spell(access.space), spell(access.type), text);
  else
    text = fmt::format("(*({}){})", pointer, text);
  auto [before, after] = StringRef(text).split('@');
  wrap(access.node, before.str(), after.str());
}

void Rewriter::attachHooks() {
  for (const Access& access : accesses)
    if (!hookOf(access).body.empty() && access.form != Access::Form::copy)
      attachHook(access);
}

Instrumented Rewriter::finish() {
  if (!exitCode.empty()) {
    kernel.forEach<ReturnStmt>([&](const ReturnStmt* exit) {
      if (kernel.functionOf(exit) == kernel.entry)
        jumpToExit(exit);
    });
    atEnd(kernel.entry, "_cs_exit:;\n" + exitCode);
  }
  std::string user = program();
  for (auto [type, extension] : {std::pair{"double", "cl_khr_fp64"}, {"half", "cl_khr_fp16"}})
    if (StringRef(code_).contains(type))
      defines_ += fmt::format("#pragma OPENCL EXTENSION {} : enable\n", extension);
  result.text =
      fmt::format("{}typedef struct {{\n{}}} _cs_State;\n{}{}", defines_, state_, code_, user);
  return std::move(result);
}

} // namespace clscope::instrument
