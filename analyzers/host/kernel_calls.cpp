#include "analyzers/host/kernel_calls.h"

#include "analyzers/frontend/diagnostics.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/Support/SaveAndRestore.h>

namespace clscope::host {
namespace {

using namespace clang;

/// The function, then each branch or loop around a statement.
using Region = std::vector<const Stmt*>;

std::string recordNameOf(QualType type) {
  const RecordDecl* record = type->getPointeeOrArrayElementType()->getAsRecordDecl();
  return record ? record->getQualifiedNameAsString() : "";
}

bool isKernel(QualType type) {
  return llvm::is_contained({"_cl_kernel", "cl::Kernel"}, recordNameOf(type));
}

/// Past casts, temporaries and copies.
const Expr* bare(const Expr* expression) {
  const Expr* inner = expression->IgnoreParenCasts()->IgnoreImplicit();
  if (const auto* made = dyn_cast<CXXConstructExpr>(inner);
      made && made->getConstructor()->isCopyOrMoveConstructor())
    inner = made->getArg(0);
  return inner == expression ? inner : bare(inner);
}

StringRef calleeOf(const Stmt* statement) {
  const auto* call = dyn_cast<CallExpr>(statement);
  const FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
  return callee && callee->getIdentifier() ? callee->getName() : "";
}

/// If the statement creates a kernel, what gives its name.
const Expr* kernelNameIn(const Stmt* statement) {
  if (calleeOf(statement) == "clCreateKernel" && cast<CallExpr>(statement)->getNumArgs() == 3)
    return cast<CallExpr>(statement)->getArg(1);
  const auto* made = dyn_cast<CXXConstructExpr>(statement);
  if (!made || made->getNumArgs() < 2 || recordNameOf(made->getArg(0)->getType()) != "cl::Program")
    return nullptr;
  std::string type = recordNameOf(made->getType());
  return type.starts_with("cl::Kernel") || type.ends_with("make_kernel") ? made->getArg(1)
                                                                         : nullptr;
}

/// Where a kernel is kept.
struct Slot {
  const ValueDecl* variable = nullptr;
  std::optional<int64_t> index;
  /// Whether it is always the same one, as it is not with a varying index or in some object.
  bool isFixed = true;
};

/// Follows the statements in the order in which they are written.
class Walker {
public:
  Walker(const ASTContext& context, HostCode& code)
      : context_(context), sources_(context.getSourceManager()), code_(code) {}

  void walk(const DeclContext& declarations) {
    for (const Decl* declaration : declarations.decls()) {
      if (declaration->isImplicit() || sources_.isInSystemHeader(declaration->getLocation()))
        continue;
      const auto* function = dyn_cast<FunctionDecl>(declaration);
      region_ = {function ? function->getBody() : nullptr};
      if (const auto* constructor = dyn_cast<CXXConstructorDecl>(declaration))
        for (const CXXCtorInitializer* member : constructor->inits())
          if (member->isMemberInitializer()) {
            assign({member->getMember()}, member->getInit());
            walk(member->getInit(), nullptr);
          }
      if (function && function->doesThisDeclarationHaveABody()) {
        walk(function->getBody(), nullptr);
      } else if (const auto* variable = dyn_cast<VarDecl>(declaration)) {
        declare(*variable);
        walk(variable->getInit(), nullptr);
      } else if (isa<NamespaceDecl, LinkageSpecDecl, RecordDecl>(declaration)) {
        walk(*cast<DeclContext>(declaration));
      }
    }
  }

  void finish() {
    std::map<const Expr*, size_t> places;
    for (const Expr* name : names_)
      if (const StringLiteral* literal = literalOf(name)) {
        places[name] = code_.kernels.size();
        code_.kernels.push_back(kernelNamedBy(*literal, *name));
      }
    for (const Setting& setting : settings_)
      if (auto place = places.find(nameOfKernelIn(setting)); place != places.end())
        code_.kernels[place->second].arguments.push_back(setting.argument);
  }

private:
  struct Assignment {
    Slot slot;
    Region region;
    /// Null if it is some other kernel.
    const Expr* name;
  };
  struct Setting {
    Slot slot;
    Region region;
    size_t assignmentsBefore;
    HostArgument argument;
  };
  struct Counter {
    int64_t value;
    Region region;
  };

  void walk(const Stmt* statement, const Stmt* parent) {
    if (!statement)
      return;
    enter(*statement, parent);
    const auto* branch = dyn_cast<IfStmt>(statement);
    const auto* loop = dyn_cast<DoStmt>(statement);
    bool mayBranch = isa<IfStmt, ForStmt, WhileStmt, CXXForRangeStmt, SwitchStmt, LambdaExpr,
                         ConditionalOperator, CXXCatchStmt>(statement) ||
                     (loop && constantOf(loop->getCond()) != 0);
    size_t depth = region_.size();
    for (const Stmt* child : statement->children()) {
      if (isa_and_nonnull<SwitchCase, LabelStmt>(child) ||
          (mayBranch && (!branch || child != branch->getCond()))) {
        region_.resize(depth);
        region_.push_back(child);
      }
      walk(child, isa<ParenExpr>(statement) ? parent : statement);
    }
    region_.resize(depth);
    if (const auto* call = dyn_cast<CallExpr>(statement))
      noteSetting(*call);
  }

  void enter(const Stmt& statement, const Stmt* parent) {
    if (const auto* declarations = dyn_cast<DeclStmt>(&statement)) {
      for (const Decl* declaration : declarations->decls())
        if (const auto* variable = dyn_cast<VarDecl>(declaration))
          declare(*variable);
    } else if (const auto* name = dyn_cast<DeclRefExpr>(&statement)) {
      use(*name, parent);
    } else if (const auto* binary = dyn_cast<BinaryOperator>(&statement)) {
      if (binary->getOpcode() == BO_Assign)
        assign(slotOf(binary->getLHS()), binary->getRHS());
    } else if (const auto* overloaded = dyn_cast<CXXOperatorCallExpr>(&statement)) {
      if (overloaded->getOperator() == OO_Equal)
        assign(slotOf(overloaded->getArg(0)), overloaded->getArg(1));
    } else if (const auto* unary = dyn_cast<UnaryOperator>(&statement)) {
      if (unary->getOpcode() == UO_AddrOf && isKernel(unary->getSubExpr()->getType()))
        assignments_.push_back({slotOf(unary->getSubExpr()), region_, nullptr});
    } else if (const auto* literal = dyn_cast<StringLiteral>(&statement)) {
      if (literal->isOrdinary() && !inLists_.contains(literal))
        code_.strings.push_back(literal->getString().str());
    } else if (const auto* list = dyn_cast<InitListExpr>(&statement)) {
      noteLines(*list);
    }
    if (const Expr* name = kernelNameIn(&statement);
        name && sources_.isInMainFile(name->getBeginLoc()))
      names_.push_back(name);
    const auto* made = dyn_cast<CXXConstructExpr>(&statement);
    code_.programs +=
        calleeOf(&statement).contains("reateProgram") ||
        (made && made->getNumArgs() > 1 && recordNameOf(made->getType()) == "cl::Program");
  }

  /// A kernel may be written as an array of its lines.
  void noteLines(const InitListExpr& list) {
    std::vector<const StringLiteral*> lines;
    for (const Expr* item : list.inits())
      if (const auto* line = dyn_cast_or_null<StringLiteral>(item ? bare(item) : nullptr);
          line && line->isOrdinary())
        lines.push_back(line);
    std::string text;
    for (const StringLiteral* line : lines)
      text += line->getString();
    if (!text.contains('{'))
      return;
    code_.strings.push_back(text);
    inLists_.insert(lines.begin(), lines.end());
  }

  void declare(const VarDecl& variable) {
    if (!variable.getInit())
      return;
    assign({&variable}, variable.getInit());
    if (auto start = constantOf(variable.getInit()); start && variable.hasLocalStorage())
      counters_[&variable] = {*start, region_};
  }

  void assign(Slot slot, const Expr* value) {
    if (!isKernel(value->getType()))
      return;
    const Expr* source = bare(value);
    const auto* made = dyn_cast<CXXConstructExpr>(source);
    if (!isNull(source) && (!made || made->getNumArgs() > 0))
      assignments_.push_back({slot, region_, kernelNameIn(source)});
  }

  /// Follows an index such as `next++` for as long as nothing branches.
  void use(const DeclRefExpr& name, const Stmt* parent) {
    const ValueDecl* variable = name.getDecl();
    if (isa_and_nonnull<ImplicitCastExpr, UnaryExprOrTypeTraitExpr>(parent))
      return;
    changed_.insert(variable);
    auto counter = counters_.extract(variable);
    const auto* step = dyn_cast_or_null<UnaryOperator>(parent);
    const auto* reset = dyn_cast_or_null<BinaryOperator>(parent);
    if (step && step->isIncrementOp() && counter && counter.mapped().region == region_) {
      steps_[step] = ++counter.mapped().value - int(step->isPostfix());
      counters_.insert(std::move(counter));
    } else if (reset && reset->getOpcode() == BO_Assign && variable->getParentFunctionOrMethod()) {
      if (auto start = constantOf(reset->getRHS()))
        counters_[variable] = {*start, region_};
    }
  }

  void noteSetting(const CallExpr& call) {
    const auto* method = dyn_cast<CXXMemberCallExpr>(&call);
    ArrayRef<const Expr*> given(call.getArgs(), call.getNumArgs());
    const Expr* kernel = nullptr;
    if (method && calleeOf(method) == "setArg" && given.size() >= 2) {
      kernel = method->getImplicitObjectArgument();
    } else if (calleeOf(&call) == "clSetKernelArg" && given.size() == 4) {
      kernel = given[0];
      given = given.drop_front();
    }
    auto index = kernel && isKernel(kernel->getType()) ? constantOf(given[0]) : std::nullopt;
    if (!index || !sources_.isInMainFile(call.getBeginLoc()))
      return;
    HostArgument argument{locate(sources_, given[0]->getBeginLoc()),
                          uint64_t(*index),
                          {},
                          locate(sources_, given[1]->getBeginLoc())};
    QualType type = given[1]->getType();
    if (given.size() > 2) {
      argument.bytes = constantOf(given[1]);
      const auto* address = dyn_cast<UnaryOperator>(bare(given[2]));
      argument.hasValue = address && address->getOpcode() == UO_AddrOf;
    } else if (std::string record = recordNameOf(type);
               !type->isPointerType() && !type->isDependentType() && !type->isIncompleteType() &&
               (!record.starts_with("cl::") || record == "cl::Buffer")) {
      argument.bytes =
          context_.getTypeSizeInChars(record == "cl::Buffer" ? context_.VoidPtrTy : type)
              .getQuantity();
      argument.hasValue = true;
    }
    // A type from a missing header is taken for int.
    if (isDamaged(given[1]))
      argument.bytes.reset();
    settings_.push_back({slotOf(kernel), region_, assignments_.size(), argument});
  }

  static bool isDamaged(QualType type) {
    for (; const auto* alias = type->getAs<TypedefType>(); type = alias->desugar())
      if (alias->getDecl()->isInvalidDecl())
        return true;
    const RecordDecl* record = type->getAsRecordDecl();
    return record &&
           (record->isInvalidDecl() || llvm::any_of(record->fields(), [](const FieldDecl* field) {
              return field->isInvalidDecl() || isDamaged(field->getType());
            }));
  }

  static bool isDamaged(const Expr* size) {
    const auto* measure = dyn_cast<UnaryExprOrTypeTraitExpr>(bare(size));
    return isDamaged(measure ? measure->getTypeOfArgument() : size->getType());
  }

  std::optional<int64_t> constantOf(const Expr* expression) const {
    if (auto step = steps_.find(expression->IgnoreParenImpCasts()); step != steps_.end())
      return step->second;
    Expr::EvalResult result;
    if (expression->isValueDependent() || expression->containsErrors() ||
        !expression->EvaluateAsInt(result, context_))
      return std::nullopt;
    return result.Val.getInt().tryExtValue();
  }

  bool isNull(const Expr* expression) const {
    return isa<GNUNullExpr, CXXNullPtrLiteralExpr>(expression) || constantOf(expression) == 0;
  }

  Slot slotOf(const Expr* expression) const {
    expression = bare(expression);
    const auto* element = dyn_cast<ArraySubscriptExpr>(expression);
    const auto* overloaded = dyn_cast<CXXOperatorCallExpr>(expression);
    if (element || (overloaded && overloaded->getOperator() == OO_Subscript)) {
      Slot slot = slotOf(element ? element->getBase() : overloaded->getArg(0));
      slot.isFixed &= !slot.index;
      slot.index = constantOf(element ? element->getIdx() : overloaded->getArg(1));
      slot.isFixed &= slot.index.has_value();
      return slot;
    }
    if (const auto* member = dyn_cast<MemberExpr>(expression))
      return {member->getMemberDecl(), {}, isa<CXXThisExpr>(bare(member->getBase()))};
    const auto* name = dyn_cast<DeclRefExpr>(expression);
    return {name ? name->getDecl() : nullptr};
  }

  /// From the only assignment to its slot, or else from the last, if that is sure to have been
  /// made.
  const Expr* nameOfKernelIn(const Setting& setting) const {
    const Slot& slot = setting.slot;
    const Assignment *any = nullptr, *last = nullptr;
    size_t count = isa_and_nonnull<ParmVarDecl>(slot.variable);
    for (auto [place, assignment] : llvm::enumerate(assignments_)) {
      const Slot& other = assignment.slot;
      if (!slot.variable || other.variable != slot.variable ||
          (slot.index && other.index && slot.index != other.index))
        continue;
      ++count;
      any = &assignment;
      last = place < setting.assignmentsBefore ? &assignment : last;
    }
    if (any && count == 1)
      return any->name;
    bool isSure = last && slot.isFixed && last->slot.isFixed &&
                  std::ranges::mismatch(last->region, setting.region).in1 == last->region.end();
    return isSure ? last->name : nullptr;
  }

  /// Through std::string, and through variables that never change.
  const StringLiteral* literalOf(const Expr* expression, int hops = 0) const {
    expression = bare(expression);
    const Expr* source = nullptr;
    if (const auto* made = dyn_cast<CXXConstructExpr>(expression); made && made->getNumArgs() > 0)
      source = made->getNumArgs() == 1 || isa<CXXDefaultArgExpr>(made->getArg(1)) ? made->getArg(0)
                                                                                  : nullptr;
    else if (isa<CXXMemberCallExpr>(expression) && calleeOf(expression) == "c_str")
      source = cast<CXXMemberCallExpr>(expression)->getImplicitObjectArgument();
    else if (const auto* name = dyn_cast<DeclRefExpr>(expression))
      if (const auto* variable = dyn_cast<VarDecl>(name->getDecl());
          variable && !isa<ParmVarDecl>(variable) &&
          (variable->getType().isConstant(context_) ||
           (!variable->getType()->isArrayType() && !changed_.contains(variable))))
        source = variable->getAnyInitializer();
    const auto* literal = dyn_cast<StringLiteral>(expression);
    return source && hops < 8                 ? literalOf(source, hops + 1)
           : literal && literal->isOrdinary() ? literal
                                              : nullptr;
  }

  HostKernel kernelNamedBy(const StringLiteral& literal, const Expr& use) const {
    SourceLocation spelt = sources_.getSpellingLoc(literal.getBeginLoc());
    std::string name = literal.getString().str();
    bool isSpelt = sources_.isWrittenInMainFile(spelt) &&
                   StringRef(sources_.getCharacterData(spelt)).starts_with('"' + name + '"');
    return {locate(sources_, isSpelt ? spelt.getLocWithOffset(1) : use.getBeginLoc()), name,
            isSpelt};
  }

  const ASTContext& context_;
  const SourceManager& sources_;
  HostCode& code_;
  Region region_;
  std::vector<const Expr*> names_;
  std::vector<Assignment> assignments_;
  std::vector<Setting> settings_;
  std::map<const ValueDecl*, Counter> counters_;
  std::map<const Expr*, int64_t> steps_;
  std::set<const ValueDecl*> changed_;
  std::set<const StringLiteral*> inLists_;
};

} // namespace

void findKernelCalls(const ASTContext& context, HostCode& code) {
  Walker walker(context, code);
  walker.walk(*context.getTranslationUnitDecl());
  walker.finish();
}

} // namespace clscope::host
