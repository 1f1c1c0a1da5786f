#pragma once

// What is kept of a parse. Nothing here points into Clang, so no syntax tree stays in memory.

#include "protocol/messages/editor.h"

#include <limits>
#include <memory>

namespace clscope::editor {

struct Symbol {
  uint64_t id = 0;
  std::string name;
  Kind kind = Kind::variable;
  /// Modifier bits that hold for every occurrence.
  uint32_t modifiers = 0;
  bool isLocal = false;
  /// As it would be declared.
  std::string code;
  std::string type;
  /// Its value, size, alignment and padding, as far as it has them.
  std::string measures;
  std::optional<std::vector<std::string>> parameters;
  /// Those in the document itself go stale; its occurrences have the current ones.
  std::optional<Place> declaration, definition;

  bool isBuiltin() const { return modifiers >> unsigned(Modifier::defaultLibrary) & 1; }
};
using SharedSymbol = std::shared_ptr<const Symbol>;

constexpr uint32_t bitOf(Modifier modifier) { return 1U << unsigned(modifier); }

struct Occurrence : Use {
  SharedSymbol symbol;
  bool defines = false;
};

inline constexpr Range everywhere{0, std::numeric_limits<uint32_t>::max()};

/// Of the document, or of a part of it.
struct Facts {
  std::vector<Occurrence> occurrences;
  std::vector<Label> hints;
  std::vector<Label> links;
  std::vector<Range> inactive;
  /// Names in the bodies of macros. What they mean depends on where the macro is used.
  std::vector<Range> mentions;
  std::vector<OutlineEntry> outline;

  /// Adds, moved by `shift`, what starts within a range of the other. That must be sorted, unless
  /// the range is everywhere.
  void add(const Facts& other, int64_t shift, Range within = everywhere);
  /// Also drops what is there twice.
  void sort();
};

/// Moves all that the problem says of the document itself.
Problem shifted(Problem problem, int64_t shift);

} // namespace clscope::editor
