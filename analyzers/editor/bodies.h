#pragma once

// Makes an edit inside one function cost about that function. When the parser reaches a body that
// an earlier parse saw with the same text and in the same surroundings, the lexer jumps to its
// closing brace, and the problems and facts found then are used again.
//
// The surroundings of a body are its own signature, the signatures of the functions that it names,
// and every other declaration, macro and pragma before it. C is read in one pass, so nothing later
// matters. A body that could affect what follows is never skipped.

#include "analyzers/editor/facts.h"
#include "analyzers/editor/problems.h"

#include <clang/AST/DeclGroup.h>

#include <unordered_map>

namespace clscope::editor {

struct Body {
  /// From the opening brace to the closing one.
  uint32_t length = 0;
  uint64_t textHash = 0;
  /// Hashes of the identifiers in it, and of what those that name functions were declared as.
  std::vector<uint64_t> names;
  uint64_t namesHash = 0;
  /// If it defines macros, the preprocessor must still read it.
  bool hasDirectives = false;
  /// Where its opening brace was when `problems` and `facts` were found.
  uint32_t origin = 0;
  std::vector<Problem> problems;
  Facts facts;
  uint64_t lastUsed = 0;
};

/// The bodies of one document, by a hash of their surroundings.
struct BodyCache {
  std::unordered_map<uint64_t, std::shared_ptr<Body>> bodies;
  uint64_t parses = 0;
  size_t mostSeen = 0;
};

struct PlacedBody {
  std::shared_ptr<Body> body;
  uint32_t open = 0;
  /// Where the function's name is.
  uint32_t name = 0;

  int64_t shift() const { return int64_t(open) - body->origin; }
};

/// Follows one parse.
class BodySkipper {
public:
  /// With a `cursor`, skips all that it can and learns nothing, and the preprocessor still reads
  /// the body that the cursor is in.
  BodySkipper(clang::Preprocessor& preprocessor, Places& places, ProblemCollector& collector,
              BodyCache& cache, std::optional<uint32_t> cursor);

  void onToken(const clang::Token& token);
  /// Called with the parser at the body's opening brace.
  bool shouldSkip(const clang::Decl& function);
  void onTopLevel(clang::DeclGroupRef declarations);
  /// Gives new bodies their share of the parse's sorted facts, and forgets those long unused.
  void finish(const Facts& facts);

  /// Of the document.
  std::vector<PlacedBody> skipped;
  uint32_t parsed = 0;

private:
  class Directives;
  struct Effects {
    uint32_t macros = 0, others = 0;
  };
  struct Seen {
    clang::SourceLocation location;
    clang::tok::TokenKind kind = clang::tok::unknown;
    uint64_t hash = 0;
    Effects effects;
    /// The number of the innermost conditional that is open, counting from 1.
    unsigned openCondition = 0;
  };
  struct Open {
    const clang::Decl* function;
    clang::FileID file;
    uint32_t signature, brace;
    uint64_t key;
    size_t firstProblem;
    unsigned conditions;
    Effects effects;
    bool followsError, isSkipped;
  };

  void settleLastToken();
  uint64_t hashOfNames(const std::vector<uint64_t>& names) const;
  bool learn(const Open& open, const clang::FunctionDecl& function);

  clang::Preprocessor& preprocessor_;
  Places& places_;
  ProblemCollector& collector_;
  BodyCache& cache_;
  std::optional<uint32_t> cursor_;

  uint64_t surroundings_ = 0;
  llvm::DenseMap<uint64_t, uint64_t> signatures_;
  /// Of the tokens since the last top-level declaration, but for those of a body.
  uint64_t declaration_ = 0;
  bool mayDeclareTag_ = false;
  /// The parser holds one token of lookahead, so the last may belong to the next declaration.
  Seen last_, beforeLast_;
  Effects effects_;
  /// Where each conditional that is open began, as a count of those before it.
  std::vector<unsigned> openConditions_;
  unsigned conditions_ = 0;
  std::optional<Open> open_;
  llvm::DenseSet<const clang::IdentifierInfo*> names_;
  uint64_t bodyTokens_ = 0;
  std::vector<PlacedBody> learnt_;
  size_t bodiesSeen_ = 0;
};

} // namespace clscope::editor
