#pragma once

#include "protocol/messages/finding.h"

namespace clscope {

/// A macro's replacement text. In JSON a number or a boolean serves too.
struct MacroValue : std::string {};

struct CompileOptions {
  std::map<std::string, MacroValue> defines;
  std::vector<std::string> includes;
  std::optional<std::string> std;
  std::vector<std::string> preludes;
  std::vector<std::string> options;
  bool operator==(const CompileOptions&) const = default;

  static constexpr FieldHelp help[] = {
      {"defines", "Macros and their values, as with -D."},
      {"includes", "Folders to search for headers, as with -I."},
      {"std", "The language version: CL1.0 to CL3.0, CLC++1.0 or CLC++2021."},
      {"preludes", "Files to read before the source, for hosts that concatenate files."},
      {"options", "Further OpenCL build options, such as -cl-fast-relaxed-math."}};
};
CLSCOPE_FIELDS(CompileOptions, defines, includes, std, preludes, options)

/// What a device's compiler knows that Clang must be told.
struct Dialect {
  uint32_t addressBits = 64;
  /// Extensions and optional features. Unset means all that Clang knows.
  std::optional<std::vector<std::string>> extensions;
  /// Macros that the compiler predefines, or, with no value, does not.
  std::map<std::string, std::optional<std::string>> macros;
  bool operator==(const Dialect&) const = default;
};
CLSCOPE_FIELDS(Dialect, addressBits, extensions, macros)

/// All that is needed to compile one file. Paths are absolute.
struct SourceInput {
  std::string path;
  CompileOptions options;
  Dialect dialect;
  /// Text that stands in for what is on disk, by path.
  std::map<std::string, std::string> unsaved;
};
CLSCOPE_FIELDS(SourceInput, path, options, dialect, unsaved)

} // namespace clscope
