#include "server/trace/project_options.h"

#include "protocol/codec.h"
#include "server/trace/folder.h"
#include "server/workspace/config.h"
#include "server/workspace/files.h"
#include "server/workspace/options.h"

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <filesystem>

namespace clscope::trace {
namespace {

namespace fs = std::filesystem;

/// The texts of the project's kernel files, by their paths within it.
std::map<std::string, std::string> kernelFilesIn(const fs::path& project) {
  std::map<std::string, std::string> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(project,
                                              fs::directory_options::skip_permission_denied, error);
       entry != fs::end(entry); entry.increment(error)) {
    std::string name = entry->path().filename();
    if (name.starts_with('.') || isLog(entry->path()) ||
        fs::exists(entry->path() / configName, error))
      entry.disable_recursion_pending();
    else if ((name.ends_with(".cl") || name.ends_with(".clcpp") || name.ends_with(".opencl")) &&
             entry->is_regular_file(error) && entry->file_size(error) < 16 << 20)
      files[entry->path().lexically_relative(project)] = boost::trim_copy(readText(entry->path()));
  }
  return files;
}

/// The files that the host made the source of, by their place there. Copies share a place.
std::map<size_t, std::vector<std::string>>
partsOf(const std::string& source, const std::map<std::string, std::string>& files) {
  std::map<size_t, std::vector<std::string>> parts;
  for (const auto& [path, text] : files)
    if (size_t place = source.find(text); !text.empty() && place != source.npos)
      parts[place].push_back(path);
  return parts;
}

} // namespace

CompileOptions optionsOf(const Build& build) {
  CompileOptions options = normalized({.options = {build.options}}, build.folder);
  // Drivers look in the working folder too.
  if (mapFile(*build.source).text().contains("include"))
    options.includes.push_back(build.folder);
  return options;
}

Json settingsOf(const CompileOptions& options) {
  Json settings = encode(options);
  std::erase_if(settings.get_ref<Json::object_t&>(),
                [](const auto& field) { return field.second.empty(); });
  return settings;
}

std::vector<std::string> saveOptions(const Log& log, const std::string& path) {
  fs::path project = fs::path(path).parent_path();
  auto files = kernelFilesIn(project);
  std::vector<std::string> problems;
  std::map<std::string, CompileOptions> byGlob;
  std::vector<CompileOptions> unplaced;
  for (const auto& [key, build] : log.builds) {
    if (!build.source) {
      problems.push_back("Not saved, as the program has no source: " + build.options);
      continue;
    }
    try {
      CompileOptions options = optionsOf(build);
      for (std::string& folder : options.includes)
        if (auto inside = fs::path(folder).lexically_relative(project).string();
            !inside.starts_with(".."))
          folder = inside;
      auto parts = partsOf(readText(*build.source), files);
      if (parts.empty() && !std::ranges::contains(unplaced, options))
        unplaced.push_back(options);
      for (const auto& [place, copies] : parts) {
        for (const std::string& part : copies)
          if (byGlob.try_emplace("./" + part, options).first->second != options)
            problems.push_back(fmt::format("{} was built in more than one way. Not saved: {}", part,
                                           build.options));
        options.preludes.push_back(copies[0]);
      }
    } catch (const Error& error) {
      problems.push_back(fmt::format("Not saved, as {}: {}", error.failure.cause, build.options));
    }
  }
  if (byGlob.empty() && unplaced.size() == 1)
    byGlob["*"] = unplaced[0];
  else if (!unplaced.empty())
    problems.push_back(fmt::format(
        "{} sets of build options were not saved, since no kernel file in {} holds their source.",
        unplaced.size(), project.string()));

  std::string text = readTextIfPresent(path).value_or("");
  Json present =
      parseConfig(text, path).overrides.empty() ? Json() : parseJson(text, path)["overrides"];
  for (const auto& [glob, options] : byGlob) {
    Json entry = settingsOf(options);
    entry["files"] = {glob};
    if (std::find(present.begin(), present.end(), entry) == present.end())
      text = withOverride(text, entry);
  }
  if (!byGlob.empty())
    writeAtomically(path, {text});
  return problems;
}

} // namespace clscope::trace
