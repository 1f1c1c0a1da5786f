#pragma once

// Channels in the syntax tree. One is a variable at program scope, or a parameter, whose type is a
// union of a pointer to its item. Its functions are implicit, and overloaded on that type.

#include "protocol/messages/channel.h"

#include <clang/AST/Type.h>

namespace clang {
class CallExpr;
class VarDecl;
} // namespace clang

namespace clscope {

/// Starts the name of a channel's type. No name in a source can.
constexpr llvm::StringLiteral channelTypePrefix = "channel ";

/// Null unless the type is a channel or an array of channels.
clang::QualType channelItemType(clang::QualType type);

struct ChannelCall {
  const clang::CallExpr* call;
  bool write, blocking;
  /// A channel, an array of them or a parameter. Null if an expression chooses it.
  const clang::VarDecl* channel;
  /// Outermost first.
  std::vector<const clang::Expr*> indices;
};

std::optional<ChannelCall> asChannelCall(const clang::Stmt* statement);

/// In the order of their declarations.
std::vector<FpgaChannel> channelsOf(clang::ASTContext& context);

} // namespace clscope
