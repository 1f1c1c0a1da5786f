#pragma once

#include "analyzers/instrument/edits.h"
#include "protocol/messages/watch.h"

#include <fmt/format.h>

#include <numeric>

namespace clscope::instrument {

inline uint64_t elementsIn(const std::vector<uint64_t>& shape) {
  return std::accumulate(shape.begin(), shape.end(), uint64_t(1), std::multiplies());
}

/// A value that a kernel reports, and how one work-item's joins the total of those before it.
struct Word {
  enum class Join { sum, greatest, none };
  std::string value;
  Join join = Join::sum;
};

/// What the probes have put in one function.
struct Observations {
  std::vector<Word> words;
  /// Their `word` counts in `words`.
  std::vector<WatchedLine> lines;
  std::vector<Tap> taps;
  /// Arrays in the state that must outlast a launch, with their sizes.
  std::map<std::string, uint64_t> kept;
};

/// Rewrites all of a program's kernels at once, so that each can report while it runs. Counts are
/// private, as `_cs`. Every so often a launched kernel adds them to a buffer; an autorun kernel,
/// which can have none, looks for a request on a channel and answers on another.
class DesignRewriter : public Edits {
public:
  DesignRewriter(const Kernel& program, const Expansion& expansion);

  /// Declares a member of the state, which starts as zeros.
  void addState(const std::string& declaration) { state_ += fmt::format("  {};\n", declaration); }
  /// Adds a declaration ahead of the user's code.
  void addDeclaration(const std::string& code) { declarations_ += code + "\n"; }
  /// An expression for this function that reports now and then. It belongs wherever time may pass.
  std::string tick(const FunctionDecl* function) const;
  Location locate(const Stmt* node) const {
    return expansion.locate(offsetOf(node->getBeginLoc()));
  }
  /// The name of a channel function, such as "read_channel_nb", as this source spells them.
  std::string builtin(const char* name) const { return fmt::format("{}_{}", name, vendor_); }
  Watched finish();

  const Kernel& program;
  const Expansion& expansion;
  llvm::DenseMap<const FunctionDecl*, Observations> observations;

private:
  struct Entry {
    const FunctionDecl* function;
    llvm::SetVector<const FunctionDecl*> reached;
    WatchedKernel kernel;
    std::vector<Word> words;
    /// Each kept value, by the word that holds it between launches.
    std::map<uint32_t, std::string> kept;
  };

  void layOut(Entry& entry, uint32_t offset);
  void addAnswers(const Entry& entry, size_t number);
  void addFlushes(const Entry& entry, size_t number);

  std::vector<Entry> entries_;
  std::string vendor_ = "intel";
  std::string state_, declarations_, functions_, asking_, collecting_;
};

/// Counts each line's executions. No count is derived from others, since a kernel may be seen in
/// the middle of any loop or channel call.
void addLineProbe(DesignRewriter& rewriter);
/// Counts each channel call's items and failed attempts, turning a blocking call into a loop.
void addChannelProbe(DesignRewriter& rewriter);

/// Takes out the pragmas whose promises the counters would break.
Expansion withoutSchedulingPragmas(Expansion expansion);

} // namespace clscope::instrument
