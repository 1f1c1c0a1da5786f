#include "server/workspace/config.h"

#include "server/commands/registry.h"
#include "server/workspace/files.h"
#include "server/workspace/json_edit.h"
#include "server/workspace/options.h"

#include <filesystem>
#include <fnmatch.h>

namespace clscope {
namespace {

const PublishedSchema configSchema("config", [] { return fileSchema<Config>("clscope.json"); });

bool matches(const std::string& glob, const std::string& path) {
  if (glob.starts_with("./"))
    return matches("/" + glob.substr(2), path);
  if (!glob.contains('/'))
    return matches("**/" + glob, path);
  if (glob.ends_with('/'))
    return matches(glob + "*", path);
  // `**` stands for any number of folders, so try each number that the path has room for.
  size_t wild = glob.find("**");
  if (wild == glob.npos)
    return ::fnmatch(glob.c_str() + glob.starts_with('/'), path.c_str(),
                     FNM_PATHNAME | FNM_LEADING_DIR) == 0;
  std::string rest = glob.substr(wild + 2), head = glob.substr(0, wild);
  rest = rest.starts_with('/') ? rest.substr(1) : "*" + rest;
  for (; std::ranges::count(head, '/') <= std::ranges::count(path, '/') + 1; head += "*/")
    if (matches((head.starts_with('/') ? "" : "/") + head + rest, path))
      return true;
  return false;
}

void lay(const Settings& over, Settings& under) {
  merge(under, over);
  if (over.profile)
    under.profile = over.profile;
  for (const auto& [rule, level] : over.rules)
    under.rules[rule] = level;
}

/// As it is written, with relative paths.
Config decodeConfig(const std::string& text, const std::string& path) {
  return isBlankJson(text) ? Config() : decode<Config>(parseJson(text, path), path);
}

} // namespace

Config parseConfig(const std::string& text, const std::string& path) {
  Config config = decodeConfig(text, path);
  std::string folder = std::filesystem::path(path).parent_path();
  auto anchor = [&](Settings& settings) {
    static_cast<CompileOptions&>(settings) = normalized(settings, folder);
    if (settings.profile && settings.profile->ends_with(".json"))
      settings.profile = absolutePath(*settings.profile, folder);
  };
  try {
    anchor(config);
    std::ranges::for_each(config.overrides, anchor);
  } catch (Error& error) {
    error.failure.cause = path + ": " + error.failure.cause;
    throw;
  }
  return config;
}

void applyConfig(const Config& config, const std::string& relativePath, Settings& settings) {
  lay(config, settings);
  for (const Override& entry : config.overrides)
    if (std::ranges::any_of(entry.files, [&](auto& glob) { return matches(glob, relativePath); }))
      lay(entry, settings);
}

std::string withOverride(std::string text, const Json& entry) {
  decodeConfig(text, std::string(configName));
  appendItem(text, "overrides", entry);
  return text;
}

std::string withAdditions(std::string text, const Override& additions) {
  Config present = decodeConfig(text, std::string(configName));
  for (const auto& [name, value] : additions.defines)
    if (!present.defines.contains(name))
      setMember(text, {"defines", name}, encode(value));
  for (const std::string& folder : additions.includes)
    if (!std::ranges::contains(present.includes, folder))
      appendItem(text, "includes", folder);
  if (!additions.preludes.empty())
    text = withOverride(text, {{"files", additions.files}, {"preludes", additions.preludes}});
  if (additions.std)
    text = withOverride(text, {{"files", additions.files}, {"std", *additions.std}});
  return text;
}

} // namespace clscope
