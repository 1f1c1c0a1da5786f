#include "server/compare/saved.h"

#include "protocol/codec.h"
#include "server/workspace/files.h"

#include <fmt/format.h>

#include <filesystem>

namespace clscope {
namespace {

namespace fs = std::filesystem;

SavedResult decodeSaved(const Json& json, const std::string& name) {
  if (!json.is_object() || !json.contains("format") || !json.contains("method"))
    fail(Blame::input, "read " + name,
         name + (json.contains("error") ? " holds a failure, not a result"
                                        : " is not a result of clscope"),
         "Save one with --output, as in: clscope run kernel.cl --output before.json");
  if (json["format"] != CommandResult().format)
    fail(Blame::input, "read " + name,
         fmt::format("{} has format {:.20}, but this clscope reads format {}", name,
                     dumpJson(json["format"]), CommandResult().format),
         "Compare it with the clscope that saved it, or save it again with this one.");
  auto saved = decode<SavedResult>(json, name, UnknownFields::ignore);
  if (saved.time && saved.time->samplesNs.empty())
    saved.time->samplesNs = {saved.time->medianNs};
  return saved;
}

void load(const Json& given, const std::string& name, std::vector<SavedResult>& runs) {
  if (given.is_array()) {
    for (const Json& item : given)
      load(item, name, runs);
  } else if (!given.is_string()) {
    runs.push_back(decodeSaved(given, name));
  } else if (std::string path = absolutePath(given); !fs::is_directory(path)) {
    runs.push_back(decodeSaved(parseJson(readText(path), path), path));
  } else {
    std::set<std::string> files;
    for (const auto& entry : fs::directory_iterator(path))
      if (entry.is_regular_file() && entry.path().extension() == ".json")
        files.insert(entry.path());
    load(files, name, runs);
  }
}

} // namespace

SavedRuns loadRuns(const Json& given, const std::string& side) {
  SavedRuns saved{given.is_string() ? absolutePath(given) : side};
  load(given, side, saved.runs);
  if (saved.runs.empty())
    fail(Blame::input, "read " + saved.name, saved.name + " holds no result",
         "Save results there as NAME.json, with --output.");
  auto subject = [](const SavedResult& run) {
    return std::tuple(run.time.has_value(), run.launch ? run.launch->kernel : std::nullopt,
                      run.launch ? run.launch->global : std::vector<uint64_t>());
  };
  for (const SavedResult& run : saved.runs)
    if (subject(run) != subject(saved.runs[0]))
      fail(Blame::input, "read " + saved.name, saved.name + " holds results of different launches",
           "Keep only repeated runs of one launch together.");
  return saved;
}

} // namespace clscope
