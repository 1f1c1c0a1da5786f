#include "analyzers/frontend/channels.h"

#include "analyzers/frontend/diagnostics.h"
#include "analyzers/frontend/fpga.h"

#include <clang/AST/Attr.h>
#include <clang/AST/RecursiveASTVisitor.h>
#include <llvm/ADT/MapVector.h>

namespace clscope {
namespace {

using namespace clang;
using Channels = llvm::MapVector<const VarDecl*, FpgaChannel>;

/// Adds the ends that one kernel reaches.
class EndFinder : public RecursiveASTVisitor<EndFinder> {
public:
  EndFinder(const FunctionDecl& kernel, Channels& channels)
      : kernel_(kernel), channels_(channels) {}

  bool VisitCallExpr(CallExpr* call) {
    if (auto use = asChannelCall(call)) {
      for (const VarDecl* channel : channelsIn(call->getArg(0)))
        if (ends_.insert({call, channel}).second)
          channels_[channel].ends.push_back(
              {locate(kernel_.getASTContext().getSourceManager(), call->getBeginLoc()),
               kernel_.getNameAsString(), use->write, use->blocking});
      return true;
    }
    const FunctionDecl* helper = nullptr;
    if (!call->getDirectCallee() || !call->getDirectCallee()->hasBody(helper))
      return true;
    bool isNews = visited_.insert(helper).second;
    for (auto [parameter, argument] : llvm::zip(helper->parameters(), call->arguments()))
      for (const VarDecl* channel : channelsIn(argument))
        isNews |= passed_[parameter].insert(channel);
    return !isNews || TraverseStmt(helper->getBody());
  }

private:
  /// Those that the expression may stand for.
  std::vector<const VarDecl*> channelsIn(const Stmt* expression) {
    std::vector<const VarDecl*> found;
    const auto* typed = dyn_cast_or_null<Expr>(expression);
    if (!typed || channelItemType(typed->getType()).isNull())
      return found;
    if (const auto* name = dyn_cast<DeclRefExpr>(typed)) {
      const auto* variable = dyn_cast<VarDecl>(name->getDecl()->getCanonicalDecl());
      return channels_.contains(variable) ? std::vector{variable}
                                          : ArrayRef(passed_[variable].getArrayRef()).vec();
    }
    for (const Stmt* part : typed->children())
      llvm::append_range(found, channelsIn(part));
    return found;
  }

  const FunctionDecl& kernel_;
  Channels& channels_;
  llvm::DenseSet<const FunctionDecl*> visited_;
  llvm::DenseSet<std::pair<const CallExpr*, const VarDecl*>> ends_;
  std::map<const VarDecl*, llvm::SetVector<const VarDecl*>> passed_;
};

FpgaChannel describe(const VarDecl& variable, QualType item) {
  const ASTContext& context = variable.getASTContext();
  FpgaChannel channel{locate(context.getSourceManager(), variable.getLocation()),
                      variable.getNameAsString(), item.getAsString(context.getPrintingPolicy()),
                      uint64_t(context.getTypeSizeInChars(item).getQuantity())};
  for (const auto* array = context.getAsConstantArrayType(variable.getType()); array;
       array = context.getAsConstantArrayType(array->getElementType()))
    channel.shape.push_back(array->getZExtSize());
  if (auto depth = fpgaAttribute(variable, "depth"); depth && !depth->empty())
    channel.depth = depth->front();
  channel.io = fpgaAttributeText(variable, "io");
  return channel;
}

} // namespace

QualType channelItemType(QualType type) {
  const RecordDecl* record =
      type->getPointeeOrArrayElementType()->getBaseElementTypeUnsafe()->getAsRecordDecl();
  if (!record || !record->isImplicit() || !record->getName().starts_with(channelTypePrefix))
    return {};
  return record->getASTContext().removeAddrSpaceQualType(
      record->field_begin()->getType()->getPointeeType());
}

std::optional<ChannelCall> asChannelCall(const Stmt* statement) {
  const auto* call = dyn_cast_or_null<CallExpr>(statement);
  const FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
  if (!callee || !callee->isImplicit() || callee->param_empty() ||
      channelItemType(callee->getParamDecl(0)->getType()).isNull())
    return std::nullopt;
  ChannelCall use{call, callee->getName().starts_with("write"), !callee->getName().contains("_nb")};
  const Expr* named = call->getArg(0)->IgnoreParenImpCasts();
  while (const auto* element = dyn_cast<ArraySubscriptExpr>(named)) {
    use.indices.insert(use.indices.begin(), element->getIdx());
    named = element->getBase()->IgnoreParenImpCasts();
  }
  if (const auto* name = dyn_cast<DeclRefExpr>(named))
    use.channel = dyn_cast<VarDecl>(name->getDecl());
  return use;
}

std::vector<FpgaChannel> channelsOf(ASTContext& context) {
  Channels channels;
  auto declarations = context.getTranslationUnitDecl()->decls();
  for (const Decl* declaration : declarations)
    if (const auto* variable = dyn_cast<VarDecl>(declaration))
      if (QualType item = channelItemType(variable->getType()); !item.isNull())
        channels[variable->getCanonicalDecl()] = describe(*variable, item);
  if (channels.empty())
    return {};
  for (const Decl* declaration : declarations)
    if (const auto* kernel = dyn_cast<FunctionDecl>(declaration);
        kernel && kernel->hasAttr<OpenCLKernelAttr>() && kernel->isThisDeclarationADefinition())
      EndFinder(*kernel, channels).TraverseStmt(kernel->getBody());
  std::vector<FpgaChannel> described;
  llvm::append_range(described, llvm::make_second_range(channels));
  return described;
}

} // namespace clscope
