#pragma once

#include "protocol/json.h"
#include "protocol/messages/source.h"

namespace clscope {

inline constexpr std::string_view configName = "clscope.json";

CLSCOPE_ENUM(RuleLevel, off, hint, warning, error)

/// What a project says about one of its files.
struct Settings : CompileOptions {
  std::optional<std::string> profile;
  std::map<std::string, RuleLevel> rules;

  static constexpr FieldHelp help[] = {
      {"profile", "The device that static analysis assumes: a built-in name or a .json file."},
      {"rules", "The severity of each rule's findings, or off."}};
};
CLSCOPE_FIELDS_WITH_BASE(Settings, CompileOptions, profile, rules)

struct Override : Settings {
  std::vector<std::string> files;

  static constexpr FieldHelp help[] = {
      {"files", "Globs, relative to this file. One with no slash matches names in any folder."}};
};
CLSCOPE_FIELDS_WITH_BASE(Override, Settings, files)

/// The contents of clscope.json.
struct Config : Settings {
  std::vector<Override> overrides;

  static constexpr FieldHelp help[] = {
      {"overrides", "Settings for some of the files. Later entries win."}};
};
CLSCOPE_FIELDS_WITH_BASE(Config, Settings, overrides)

/// Reads the text of the clscope.json at `path`. Its paths become absolute.
Config parseConfig(const std::string& text, const std::string& path);

/// Lays what the configuration says of a file, named relative to it, over `settings`.
void applyConfig(const Config& config, const std::string& relativePath, Settings& settings);

/// The text of a clscope.json with the defines and includes added for all files, and the preludes
/// and the standard for `files`. All else, comments included, stays as it was.
std::string withAdditions(std::string text, const Override& additions);

/// Likewise, with one more entry under "overrides".
std::string withOverride(std::string text, const Json& entry);

} // namespace clscope
