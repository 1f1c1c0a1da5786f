#include "server/workspace/run_file.h"

#include "protocol/schema.h"
#include "server/commands/registry.h"
#include "server/workspace/documents.h"
#include "server/workspace/files.h"
#include "server/workspace/options.h"

#include <fmt/format.h>

#include <filesystem>

namespace clscope {
namespace {

namespace fs = std::filesystem;

const PublishedSchema runFileSchema("run-file",
                                    [] { return fileSchema<Launch>("A clscope run file"); });

using PathMap = std::function<std::string(const std::string&)>;

void mapDataPath(Json& value, const PathMap& map) {
  if (value.is_object() && value.contains("data"))
    mapDataPath(value["data"], map);
  else if (auto* text = value.get_ptr<std::string*>(); text && text->starts_with('@'))
    *text = "@" + map(text->substr(1));
}

void mapPaths(Launch& launch, const PathMap& map) {
  launch.source = map(launch.source);
  for (auto* paths : {&launch.includes, &launch.preludes})
    std::ranges::transform(*paths, paths->begin(), map);
  for (auto* path : {&launch.saveLaunch, &launch.binary})
    if (*path)
      *path = map(**path);
  for (LaunchStep& step : launch.kernels)
    for (auto& [name, value] : step.args)
      mapDataPath(value, map);
  for (auto& [name, path] : launch.save)
    path = map(path);
  for (auto* values : {&launch.args, &launch.expect})
    for (auto& [name, value] : *values)
      mapDataPath(value, map);
}

/// An expectation may name its file without "@". Anything else is numbers, or COUNT:FILL.
bool namesFile(const std::string& text) {
  char* end = nullptr;
  std::strtod(text.c_str(), &end);
  if (*end == 'x' && text.contains(':'))
    return false;
  bool isNumbers = end != text.c_str() && (*end == '\0' || *end == ',' || *end == ':');
  return !isNumbers && text.find_first_of("@[{") != 0;
}

void anchor(Launch& launch, const std::string& base) {
  if (launch.source.empty())
    fail(Blame::input, "read the launch", "the launch names no source file",
         "Give \"source\": the path of a .cl file.");
  if (launch.source.ends_with(".aocx"))
    fail(Blame::input, "read the launch",
         launch.source + " is a binary, which has no signatures to read",
         "Give the source that it was built from, with --binary and this file.");
  for (auto& [name, value] : launch.expect)
    if (auto* text = value.get_ptr<std::string*>(); text && namesFile(*text))
      text->insert(0, "@");
  static_cast<CompileOptions&>(launch) = normalized(launch, base);
  mapPaths(launch, [&](const std::string& path) { return absolutePath(path, base); });
}

/// A run file may come from a stranger's repository, and is run with one click.
void requireHarmless(const Launch& launch, const std::string& path) {
  if (launch.target && launch.target->contains(':'))
    fail(Blame::input, "read " + path,
         fmt::format("{} gives the target \"{}\", but a run file may only name a target", path,
                     *launch.target),
         "Pass it as --target, or give it a name in your own settings and use that name here.");
  for (const auto& [name, file] : launch.save) {
    fs::path written = fs::weakly_canonical(file);
    auto extension = written.extension();
    if (extension != ".npy" && extension != ".png" && extension != ".bin" && extension != ".raw" &&
        extension != ".dat")
      fail(Blame::input, "read " + path,
           fmt::format("{} saves {} to {}, which is not a data file", path, name, written.string()),
           "In a run file, save to a .npy, .png, .bin, .raw or .dat file. --save takes any name.");
  }
}

Launch load(const Context& context, const std::string& path) {
  auto open = context.get<Documents>().snapshot();
  auto launch =
      decode<Launch>(parseJson(open.contains(path) ? open[path] : readText(path), path), path);
  anchor(launch, fs::path(path).parent_path());
  if (isRunFile(launch.source))
    fail(Blame::input, "read " + path, "the source of a run file cannot be a run file",
         "Make \"source\" name a .cl file.");
  requireHarmless(launch, path);
  return launch;
}

Json withoutEmptyFields(Json object) {
  std::erase_if(object.get_ref<Json::object_t&>(),
                [](const auto& field) { return field.second.empty(); });
  return object;
}

} // namespace

Launch resolveLaunch(const Context& context, Launch launch) {
  anchor(launch, {});
  if (!isRunFile(launch.source))
    return launch;
  Launch stored = load(context, launch.source);
  launch.source = stored.source;
  merge(stored, launch);
  static_cast<CompileOptions&>(launch) = {};

  Json merged = encode(stored);
  for (Json given = withoutEmptyFields(encode(launch)); const auto& field : given.items())
    if (field.value().is_object() && merged.contains(field.key()))
      merged[field.key()].update(field.value());
    else
      merged[field.key()] = field.value();
  return decode<Launch>(merged);
}

std::string runFileText(Launch launch, const std::string& path) {
  if (launch.target && launch.target->contains(':'))
    launch.target.reset();
  fs::path folder = fs::path(absolutePath(path)).parent_path();
  mapPaths(launch, [&](const std::string& file) { return fs::proximate(file, folder).string(); });
  Json fields = withoutEmptyFields(encode(launch));

  // One line for each field and each argument, in the order of the declaration: it is for editing.
  auto names = namesOf<Launch>();
  std::ranges::rotate(names, std::ranges::find(names, "source"));
  std::vector<std::string> lines;
  for (std::string_view name : names) {
    if (!fields.contains(name))
      continue;
    std::string value = dumpJson(fields[name]);
    std::vector<std::string> entries;
    if (name == "kernels") {
      for (const Json& step : fields[name])
        entries.push_back("    " + dumpJson(withoutEmptyFields(step)));
      value = fmt::format("[\n{}\n  ]", fmt::join(entries, ",\n"));
    } else if (fields[name].is_object()) {
      for (const auto& entry : fields[name].items())
        entries.push_back(
            fmt::format("    {}: {}", dumpJson(entry.key()), dumpJson(entry.value())));
      value = fmt::format("{{\n{}\n  }}", fmt::join(entries, ",\n"));
    }
    lines.push_back(fmt::format("  \"{}\": {}", name, value));
  }
  return fmt::format("{{\n{}\n}}\n", fmt::join(lines, ",\n"));
}

} // namespace clscope
