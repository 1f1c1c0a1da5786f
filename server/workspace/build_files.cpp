#include "server/workspace/build_files.h"

#include "protocol/codec.h"
#include "server/workspace/files.h"
#include "server/workspace/options.h"
#include "server/workspace/words.h"

#include <boost/algorithm/string.hpp>
#include <boost/property_tree/xml_parser.hpp>

#include <filesystem>
#include <sstream>

namespace clscope {
namespace {

namespace fs = std::filesystem;
using boost::property_tree::ptree;

struct CompileCommand {
  std::string directory, file, command;
  std::vector<std::string> arguments;
};
CLSCOPE_FIELDS(CompileCommand, directory, file, command, arguments)

void addDefine(CompileOptions& options, const std::string& definition) {
  size_t equals = definition.find('=');
  options.defines[definition.substr(0, equals)] = {
      equals == definition.npos ? "1" : definition.substr(equals + 1)};
}

CompileOptions optionsOf(const std::vector<std::string>& words, const std::string& folder) {
  CompileOptions options;
  for (size_t i = 0; i < words.size(); ++i) {
    auto valueOf = [&](std::string_view flag) -> std::optional<std::string> {
      if (!words[i].starts_with(flag))
        return std::nullopt;
      return words[i] == flag && i + 1 < words.size() ? words[++i] : words[i].substr(flag.size());
    };
    if (auto definition = valueOf("-D"))
      addDefine(options, *definition);
    else if (auto name = valueOf("-U"))
      options.defines.erase(*name);
    else if (auto include = valueOf("-I"))
      options.includes.push_back(*include);
    else if (auto standard = valueOf("-cl-std="))
      options.std = standard;
    else if (words[i] == "-include" && i + 1 < words.size() && words[i + 1] != "-Xclang")
      options.preludes.push_back(words[++i]);
  }
  return normalized(options, folder);
}

/// Expands the variables that name a place in the project. Nothing for any other.
std::optional<std::string> eclipsePath(std::string value, const fs::path& project) {
  boost::trim_if(value, boost::is_any_of("\""));
  boost::replace_all(value, "${ProjName}", project.filename().string());
  for (const char* variable : {"${ProjDirPath}", "${PROJECT_LOC}", "${project_loc}"})
    boost::replace_all(value, variable, project.string());
  if (std::string_view start = "${workspace_loc:"; value.starts_with(start)) {
    boost::erase_first(value, "}");
    // The first part is a project's name, which need not be its folder's.
    fs::path inWorkspace = fs::path(value.substr(start.size())).relative_path();
    fs::path sibling = project.parent_path() / inWorkspace;
    std::error_code absent;
    value = inWorkspace.empty() || fs::exists(sibling, absent)
                ? sibling
                : project / inWorkspace.lexically_relative(*inWorkspace.begin());
  }
  // Managed builds run in a folder such as Debug, inside the project.
  return value.contains("${") ? std::nullopt
                              : std::optional(absolutePath(value, project / "Debug"));
}

/// Returns true once it has read a whole configuration.
bool readOptions(const ptree& tree, const fs::path& project, CompileOptions& options) {
  for (const auto& [tag, child] : tree) {
    if (tag != "option") {
      if (readOptions(child, project, options) || tag == "cconfiguration")
        return true;
      continue;
    }
    std::string kind = child.get("<xmlattr>.valueType", "") + child.get("<xmlattr>.superClass", "");
    for (const auto& [itemTag, item] : child) {
      std::string value = item.get("<xmlattr>.value", "");
      if (itemTag != "listOptionValue" || value.empty())
        continue;
      if (kind.starts_with("definedSymbols") || boost::contains(kind, "preprocessor.def"))
        addDefine(options, value);
      else if (auto folder = eclipsePath(value, project);
               folder && (kind.starts_with("includePath") || kind.ends_with("include.paths")))
        options.includes.push_back(*folder);
    }
  }
  return false;
}

} // namespace

CompileCommands parseCompileCommands(const std::string& text, const std::string& path) try {
  CompileCommands commands;
  // Not parseJson: its depth check takes quadratic time on a long list of objects.
  Json entries = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  for (auto& entry : decode<std::vector<CompileCommand>>(entries, path, UnknownFields::ignore)) {
    std::string folder = absolutePath(entry.directory, fs::path(path).parent_path());
    commands.emplace(absolutePath(entry.file, folder),
                     optionsOf(entry.arguments.empty()
                                   ? shellWordsOf(entry.command).value_or(entry.arguments)
                                   : entry.arguments,
                               folder));
  }
  return commands;
} catch (const Error&) {
  return {};
}

CompileOptions optionsFor(const CompileCommands& commands, const std::string& path) {
  if (commands.empty())
    return {};
  auto shared = [&](auto entry) { return std::ranges::mismatch(path, entry->first).in1; };
  auto nearest = commands.lower_bound(path);
  if (nearest == commands.end() ||
      (nearest != commands.begin() && shared(std::prev(nearest)) > shared(nearest)))
    --nearest;
  const CompileOptions& options = nearest->second;
  return nearest->first == path ? options : CompileOptions{options.defines, options.includes};
}

CompileOptions parseCproject(const std::string& text, const std::string& path) try {
  std::istringstream stream(text);
  ptree tree;
  read_xml(stream, tree);
  CompileOptions options;
  readOptions(tree, fs::path(path).parent_path(), options);
  return normalized(options);
} catch (const std::exception&) {
  return {};
}

} // namespace clscope
