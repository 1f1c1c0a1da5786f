#include "server/workspace/project.h"

#include "protocol/failure.h"
#include "server/workspace/build_files.h"
#include "server/workspace/documents.h"
#include "server/workspace/files.h"
#include "server/workspace/options.h"
#include "server/workspace/stamp.h"

namespace clscope {
namespace {

/// Keeps the large files of build systems parsed until they change. Thread-safe.
template <class Contents> class Parsed {
public:
  std::shared_ptr<const Contents> get(const std::string& path, auto parse) {
    std::lock_guard lock(mutex_);
    auto& [stamp, contents] = files_[path];
    if (uint64_t now = stampOf(path); !contents || now != stamp) {
      contents = std::make_shared<Contents>(parse(std::string(mapFile(path).text()), path));
      stamp = now;
    }
    return contents;
  }

private:
  std::mutex mutex_;
  std::map<std::string, std::pair<uint64_t, std::shared_ptr<const Contents>>> files_;
};

/// The first file with one of the names, in the folders above `path`.
std::optional<std::string> nearest(std::string path, std::initializer_list<std::string_view> names,
                                   const Documents& documents,
                                   std::vector<std::string>& consulted) {
  for (size_t slash = 0; (slash = path.rfind('/')) != path.npos;) {
    path.resize(slash);
    for (std::string_view name : names) {
      const std::string& candidate = consulted.emplace_back(path + "/" + std::string(name));
      if (stampOf(candidate) || (name == configName && documents.find(candidate)))
        return candidate;
    }
  }
  return std::nullopt;
}

} // namespace

ResolvedSettings resolveSettings(const Context& context, const std::string& path) {
  std::string file = absolutePath(path);
  const auto& documents = context.get<Documents>();
  ResolvedSettings settings;
  auto find = [&](std::initializer_list<std::string_view> names) {
    return nearest(file, names, documents, settings.consulted);
  };
  if (auto found = find({".cproject"}))
    merge(settings, *context.get<Parsed<CompileOptions>>().get(*found, parseCproject));
  if (auto found = find({"compile_commands.json", "build/compile_commands.json"})) {
    auto commands = context.get<Parsed<CompileCommands>>().get(*found, parseCompileCommands);
    merge(settings, optionsFor(*commands, file));
  }
  settings.configPath = find({configName});
  if (const auto& found = settings.configPath) {
    SharedText open = documents.find(*found);
    applyConfig(parseConfig(open ? open->bytes() : readText(*found), *found),
                file.substr(found->size() - configName.size()), settings);
  }
  // A prelude for all files is not one for itself, and neither are those that follow it.
  settings.preludes.erase(std::ranges::find(settings.preludes, file), settings.preludes.end());
  return settings;
}

SourceInput resolveSource(const Context& context, const std::string& path,
                          const CompileOptions& overrides) {
  SourceInput input{.path = absolutePath(path), .unsaved = context.get<Documents>().snapshot()};
  if (!input.unsaved.contains(input.path))
    readText(input.path);
  input.options = static_cast<CompileOptions&&>(resolveSettings(context, input.path));
  merge(input.options, normalized(overrides));
  return input;
}

} // namespace clscope
