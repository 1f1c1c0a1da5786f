#pragma once

#include "protocol/fields.h"

#include <algorithm>

namespace clscope {

CLSCOPE_ENUM(Severity, error, warning, hint)

/// Where a figure came from: a clock, exact instrumentation, or a stated model.
CLSCOPE_ENUM(Origin, measured, counted, modelled)

/// Lines and columns count from 1; columns count bytes.
struct Location {
  std::string file;
  uint32_t line = 1;
  uint32_t column = 1;
  bool operator==(const Location&) const = default;
};
CLSCOPE_FIELDS(Location, file, line, column)

struct Note : Location {
  std::string message;
  bool operator==(const Note&) const = default;
};
CLSCOPE_FIELDS_WITH_BASE(Note, Location, message)

/// Replaces the text from its location up to, but not including, its end.
struct Replacement : Location {
  uint32_t endLine = 1;
  uint32_t endColumn = 1;
  std::string text;
  bool operator==(const Replacement&) const = default;
};
CLSCOPE_FIELDS_WITH_BASE(Replacement, Location, endLine, endColumn, text)

struct Fix {
  std::string title;
  std::vector<Replacement> replacements;
  bool operator==(const Fix&) const = default;
};
CLSCOPE_FIELDS(Fix, title, replacements)

struct Finding : Location {
  std::string rule;
  Severity severity = Severity::error;
  std::string message;
  std::vector<Note> notes;
  std::vector<Fix> fixes;
  bool operator==(const Finding&) const = default;
};
CLSCOPE_FIELDS_WITH_BASE(Finding, Location, rule, severity, message, notes, fixes)

inline bool hasErrors(const std::vector<Finding>& findings) {
  return std::ranges::any_of(
      findings, [](const Finding& finding) { return finding.severity == Severity::error; });
}

} // namespace clscope
