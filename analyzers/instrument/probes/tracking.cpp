// An overrun may land inside the next buffer, so an address alone does not say which allocation a
// pointer belongs to. Where there are several candidates, a number travels beside the pointer.
// 0 means any of them.

#include "analyzers/instrument/probes/probes.h"

namespace clscope::instrument {
namespace {

class Tracker {
public:
  explicit Tracker(Rewriter& rewriter)
      : rewriter_(rewriter), kernel_(rewriter.kernel), origins_(rewriter.origins) {}

  void run() {
    noteAddresses();
    for (const FunctionDecl* function : kernel_.functions)
      trackParameters(function);
    kernel_.forEach<Stmt>([&](const Stmt* node) { trackFlow(node); });
    for (const Access& access : rewriter_.accesses) {
      if (access.variable || origins_.of(access).size() < 2)
        continue;
      rewriter_.hookOf(access).origin = "&" + carried(access.pointer);
      if (llvm::any_of(origins_.sourcesOf(access.pointer),
                       [](const auto& source) { return source.kind == Origins::Source::memory; }))
        rewriter_.noteUnchecked(access.node, "this pointer was kept in memory, so an overrun that "
                                             "lands in another allocation is not seen");
    }
    // Calls whose result is not followed still need somewhere to put its number.
    kernel_.forEach<CallExpr>([&](const CallExpr* call) {
      if (helperOf(call) && isAmbiguous(helperOf(call)))
        rewriter_.addArgument(call,
                              "&" + (results_.contains(call) ? results_[call] : newNumber(call)));
    });
  }

private:
  bool isAmbiguous(const ValueDecl* holder) const {
    return holder && origins_.of(holder).size() > 1;
  }

  std::string newNumber(const Stmt* near) {
    return rewriter_.temporary(kernel_.functionOf(near), "uint", "0");
  }

  const std::string& companionOf(const VarDecl* pointer, const std::string& initial = "0") {
    auto [entry, isNew] = companions_.try_emplace(pointer);
    if (isNew)
      entry->second = rewriter_.temporary(cast<FunctionDecl>(pointer->getParentFunctionOrMethod()),
                                          "uint", initial);
    return entry->second;
  }

  /// A variable's place is known only where its name is in scope.
  void noteAddresses() {
    for (uint32_t number = 1; number < origins_.count(); ++number) {
      const VarDecl* variable = origins_.variableOf(number);
      std::string bytes = fmt::format("{} uchar*", spell(origins_.spaceOf(number)));
      if (origins_.isBuffer(number) || origins_.isAddressTaken(variable))
        rewriter_.addState(bytes, fmt::format("base{}", number),
                           origins_.isBuffer(number) && variable->getIdentifier()
                               ? fmt::format("({}){}", bytes, variable->getNameAsString())
                               : "0");
    }
    llvm::DenseSet<const Expr*> noted;
    kernel_.forEach<Expr>([&](const Expr* node) {
      if (!node->getType()->isPointerType() || !isa<UnaryOperator, ImplicitCastExpr>(node))
        return;
      const auto* subscript = dyn_cast<ArraySubscriptExpr>(kernel_.parentOf(node));
      for (const auto& source :
           subscript ? llvm::SmallVector<Origins::Source, 1>() : origins_.sourcesOf(node)) {
        if (source.kind != Origins::Source::address || !noted.insert(source.node).second)
          continue;
        uint32_t number = origins_.numberOf(cast<VarDecl>(source.declaration));
        rewriter_.wrap(source.node,
                       fmt::format("(_cs->base{} = ({} uchar*)&{}, ", number,
                                   spell(origins_.spaceOf(number)),
                                   source.declaration->getNameAsString()),
                       ")");
      }
    });
  }

  void trackParameters(const FunctionDecl* function) {
    for (const ParmVarDecl* parameter : function->parameters()) {
      if (!isAmbiguous(parameter))
        continue;
      std::string name = fmt::format("_cs_from{}", parameter->getFunctionScopeIndex());
      if (function != kernel_.entry)
        rewriter_.addParameter(function, "__private uint* " + name);
      companionOf(parameter, function == kernel_.entry
                                 ? std::to_string(origins_.numberOf(parameter))
                                 : "*" + name);
    }
    if (isAmbiguous(function))
      rewriter_.addParameter(function, "__private uint* _cs_returned");
  }

  void trackFlow(const Stmt* node) {
    if (const auto* declarations = dyn_cast<DeclStmt>(node)) {
      for (const Decl* declaration : declarations->decls())
        if (const auto* variable = dyn_cast<VarDecl>(declaration);
            isAmbiguous(variable) && variable->hasInit())
          carry(variable->getInit(), companionOf(variable));
    } else if (const auto* binary = dyn_cast<BinaryOperator>(node);
               binary && binary->getOpcode() == BO_Assign) {
      // The right side may still use the variable, so its number changes only afterwards.
      if (const VarDecl* variable = origins_.followed(binary->getLHS()); isAmbiguous(variable))
        rewriter_.wrap(binary, "(",
                       fmt::format(", {} = {}, {})", companionOf(variable),
                                   carried(binary->getRHS()), variable->getNameAsString()));
    } else if (const auto* call = dyn_cast<CallExpr>(node); call && helperOf(call)) {
      for (auto [parameter, argument] : llvm::zip(helperOf(call)->parameters(), call->arguments()))
        if (isAmbiguous(parameter))
          rewriter_.addArgument(call, "&" + carried(argument));
    } else if (const auto* exit = dyn_cast<ReturnStmt>(node);
               exit && isAmbiguous(kernel_.functionOf(exit))) {
      carry(exit->getRetValue(), "(*_cs_returned)");
    }
  }

  std::string carried(const Expr* pointer) {
    std::string number = newNumber(pointer);
    carry(pointer, number);
    return number;
  }

  /// Makes the evaluation of `pointer` set `destination`.
  void carry(const Expr* pointer, const std::string& destination) {
    for (const auto& source : origins_.sourcesOf(pointer)) {
      Origins::Set candidates = origins_.of(source.node);
      if (source.kind == Origins::Source::call && candidates.size() > 1) {
        results_[source.node] = destination;
        continue;
      }
      std::string number = candidates.size() == 1 ? std::to_string(*candidates.begin())
                           : source.kind == Origins::Source::variable
                               ? companionOf(cast<VarDecl>(source.declaration))
                               : "0";
      rewriter_.wrap(source.node, fmt::format("({} = {}, ", destination, number), ")");
    }
  }

  Rewriter& rewriter_;
  const Kernel& kernel_;
  const Origins& origins_;
  std::map<const VarDecl*, std::string> companions_;
  std::map<const Expr*, std::string> results_;
};

} // namespace

void addOriginTracking(Rewriter& rewriter) { Tracker(rewriter).run(); }

} // namespace clscope::instrument
