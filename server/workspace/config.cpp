#include "server/workspace/config.h"

#include "server/commands/registry.h"
#include "server/workspace/files.h"
#include "server/workspace/options.h"

#include <boost/algorithm/string/replace.hpp>

#include <filesystem>
#include <fnmatch.h>

namespace clscope {
namespace {

const PublishedSchema schema("config", [] { return fileSchema<Config>("clscope.json"); });

bool matches(const std::string& glob, const std::string& path) {
  if (glob.starts_with("./"))
    return matches("/" + glob.substr(2), path);
  if (glob.find('/') == glob.npos)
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

/// The extents of the tokens of JSON with comments.
std::vector<std::string_view> tokensOf(std::string_view text) {
  std::vector<std::string_view> tokens;
  for (size_t at = text.starts_with("\xEF\xBB\xBF") ? 3 : 0, end = 0; at < text.size(); at = end) {
    end = at + 1;
    if (text.substr(at, 2) == "//") {
      end = text.find('\n', at);
    } else if (text.substr(at, 2) == "/*") {
      end = std::min(text.find("*/", at + 2), text.size()) + 2;
    } else if (text[at] == '"') {
      while (end < text.size() && text[end] != '"')
        end += text[end] == '\\' ? 2 : 1;
      tokens.push_back(text.substr(at, ++end - at));
    } else if (!std::isspace(uint8_t(text[at]))) {
      tokens.push_back(text.substr(at, 1));
    }
  }
  return tokens;
}

/// Puts `entry` last in the top-level field's object or list, making the field if need be.
void addEntry(std::string& text, const std::string& field, const std::string& entry) {
  if (tokensOf(text).empty())
    text += text.empty() ? "{\n}\n" : "\n{\n}\n";
  if (!parseJson(text, std::string(configName)).is_object())
    fail(Blame::input, "change the configuration", "clscope.json does not hold an object",
         "Put its settings between { and }.");
  auto tokens = tokensOf(text);
  auto append = [&](size_t closer, std::string addition) {
    if (text.find("\r\n") != text.npos)
      boost::replace_all(addition, "\n", "\r\n");
    std::string_view last = tokens[closer - 1];
    text.insert(last.end() - text.data(), (last == "{" || last == "[" ? "" : ",") + addition);
  };
  int depth = 0;
  bool inField = false;
  for (size_t i = 0; i < tokens.size(); ++i) {
    depth += (tokens[i] == "{" || tokens[i] == "[") - (tokens[i] == "}" || tokens[i] == "]");
    if (depth == 1 && inField && (tokens[i] == "}" || tokens[i] == "]"))
      return append(i, "\n    " + entry);
    if (depth == 1 && i + 1 < tokens.size() && tokens[i + 1] == ":")
      inField = tokens[i] == dumpJson(field);
  }
  const char* brackets = field == "defines" ? "{}" : "[]";
  append(tokens.size() - 1,
         fmt::format("\n  {}: {}\n    {}\n  {}", dumpJson(field), brackets[0], entry, brackets[1]));
}

} // namespace

Config parseConfig(const std::string& text, const std::string& path) {
  if (tokensOf(text).empty())
    return {};
  auto config = decode<Config>(parseJson(text, path), path);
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
  addEntry(text, "overrides", dumpJson(entry));
  return text;
}

std::string withAdditions(std::string text, const Override& additions) {
  std::string origin(configName);
  auto present =
      tokensOf(text).empty() ? Config() : decode<Config>(parseJson(text, origin), origin);
  for (const auto& [name, value] : additions.defines)
    if (!present.defines.contains(name))
      addEntry(text, "defines", dumpJson(name) + ": " + dumpJson(encode(value)));
  for (const std::string& folder : additions.includes)
    if (!std::ranges::count(present.includes, folder))
      addEntry(text, "includes", dumpJson(folder));
  if (!additions.preludes.empty())
    text = withOverride(text, {{"files", additions.files}, {"preludes", additions.preludes}});
  if (additions.std)
    text = withOverride(text, {{"files", additions.files}, {"std", *additions.std}});
  return text;
}

} // namespace clscope
