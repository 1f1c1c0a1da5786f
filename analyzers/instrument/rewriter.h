#pragma once

#include "analyzers/instrument/edits.h"
#include "analyzers/instrument/origins.h"
#include "analyzers/instrument/spell.h"
#include "protocol/messages/instrument.h"

#include <fmt/format.h>

namespace clscope::instrument {

/// The code that runs at one access: the body of a function that receives the address as `p` and
/// returns the address to use. It also has `site`, and the three arguments below.
struct Hook {
  std::string body;
  /// Points to the number of the allocation that the pointer came from.
  std::string origin = "0";
  /// The start of the variable that is accessed by name.
  std::string variable = "0";
  /// Private bytes, for a probe's own purpose.
  std::string extra = "0";
};

/// What probes build on. Each work-item has a `_cs_State`, which every function reaches as `_cs`.
/// All added names start with `_cs`, and added code needs only OpenCL C 1.1. It avoids loops that
/// every work-item runs alike: PoCL 3 puts barriers in those, and then miscompiles later branches.
class Rewriter : public Edits {
public:
  Rewriter(const Kernel& kernel, const Expansion& expansion, const InstrumentRequest& request);

  /// Adds a member to the state, and sets it when the kernel starts unless `initial` is empty.
  void addState(const std::string& type, const std::string& name, const std::string& initial = "");
  /// Adds a parameter to the kernel, and a member of the state that holds it.
  void addHidden(const std::string& type, const std::string& name);
  /// Adds an array in local memory, and a member of the state that points to it.
  void addLocalArray(const std::string& type, const std::string& name, uint64_t count);
  void define(const std::string& name, uint64_t value);
  /// Adds code ahead of the user's, unless the same is there already.
  void addCode(const std::string& code);
  /// Adds a function, in whose text "$" stands for its name, and returns the name.
  std::string addFunction(const std::string& text);

  /// The number of the site for a node. It is made on first use.
  uint32_t siteOf(const Stmt* node, SiteKind kind = SiteKind::other);
  uint32_t siteOf(const Access& access);
  std::optional<uint32_t> findSite(const Stmt* node) const {
    return sites_.contains(node) ? std::optional(sites_.at(node)) : std::nullopt;
  }
  Location locate(const Stmt* node) const {
    return expansion_.locate(offsetOf(node->getBeginLoc()));
  }
  void noteUnchecked(const Stmt* node, const std::string& why);

  Hook& hookOf(const Access& access) { return hooks_[&access - accesses.data()]; }
  /// A call of the access's hook. Final only once all probes have been added.
  std::string hookCall(const Access& access, const std::string& address, const std::string& origin);
  /// Calls the hooks from the user's code. Whatever is wrapped later lies outside them.
  void attachHooks();
  Instrumented finish();

  const Kernel& kernel;
  const InstrumentRequest& request;
  const std::vector<Access> accesses;
  const Origins origins;
  const bool uniformBarriers;
  uint64_t freeLocalBytes;
  /// Runs when a work-item ends, however it does.
  std::string exitCode;
  Instrumented result;

private:
  void attachHook(const Access& access);
  uint32_t addSite(const Stmt* node, SiteKind kind);

  const Expansion& expansion_;
  std::vector<Hook> hooks_;
  std::string defines_, state_, code_;
  std::map<std::string, std::string> added_;
  llvm::DenseMap<const void*, uint32_t> sites_;
};

} // namespace clscope::instrument
