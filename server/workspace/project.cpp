#include "server/workspace/project.h"

#include "protocol/codec.h"
#include "server/workspace/documents.h"
#include "server/workspace/files.h"
#include "server/workspace/options.h"

#include <filesystem>

namespace clscope {
namespace {

CompileOptions projectOptions(std::filesystem::path folder) {
  while (folder.has_relative_path()) {
    folder = folder.parent_path();
    std::string path = folder / "clscope.json";
    if (auto text = readTextIfPresent(path))
      return normalized(decode<CompileOptions>(parseJson(*text, path), path), folder);
  }
  return {};
}

} // namespace

SourceInput resolveSource(const Context& context, const std::string& path,
                          const CompileOptions& overrides) {
  SourceInput input{.path = absolutePath(path), .unsaved = context.get<Documents>().snapshot()};
  if (!input.unsaved.contains(input.path))
    readText(input.path);
  input.options = projectOptions(input.path);
  merge(input.options, normalized(overrides));
  return input;
}

} // namespace clscope
