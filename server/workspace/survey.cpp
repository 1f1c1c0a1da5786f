#include "server/workspace/survey.h"

#include "protocol/failure.h"
#include "server/workspace/files.h"
#include "server/workspace/stamp.h"

#include <deque>
#include <filesystem>
#include <set>

namespace clscope {
namespace {

namespace fs = std::filesystem;

constexpr size_t maxEntries = 100'000;
constexpr size_t maxFileBytes = 8 << 20;

bool endsWithAny(std::string_view path, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(endings, [&](auto ending) { return path.ends_with(ending); });
}

bool isHostCode(std::string_view path) {
  return endsWithAny(path,
                     {".c", ".cc", ".cpp", ".cxx", ".m", ".mm", ".py", ".rs", ".java", ".cs", ".go",
                      ".jl", ".js", ".ts", ".sh", ".cmake", "/CMakeLists.txt", "/Makefile"});
}

/// Shallow ones first, in case there are too many.
std::vector<std::string> filesUnder(const std::string& root, bool recurses) {
  std::vector<std::string> paths;
  std::deque<fs::path> folders{root + "/"};
  std::error_code ignored;
  for (size_t seen = 0; !folders.empty() && seen < maxEntries; folders.pop_front())
    for (fs::directory_iterator entry(folders.front(), ignored);
         entry != fs::directory_iterator() && seen++ < maxEntries; entry.increment(ignored)) {
      std::string path = entry->path(), name = nameOfFile(path);
      if (name.starts_with('.') || name == "node_modules")
        continue;
      if (isKernelSource(path) || isHeader(path) || isHostCode(path))
        paths.push_back(path);
      else if (recurses && !entry->is_symlink(ignored) && entry->is_directory(ignored))
        folders.push_back(entry->path());
    }
  return paths;
}

std::shared_ptr<const SurveyedFile> surveyFile(const std::string& path, uint64_t stamp) {
  SurveyedFile file;
  std::error_code unreadable;
  try {
    std::string text = fs::file_size(path, unreadable) <= maxFileBytes ? readText(path) : "";
    file = isHostCode(path) ? surveyHostCode(text) : surveySource(text);
    if (isHeader(path))
      file.macros = surveyHostCode(text).macros;
    file.size = text.size();
  } catch (const Error&) {
    file = {};
  }
  file.stamp = stamp;
  return std::make_shared<SurveyedFile>(std::move(file));
}

void connect(Survey& survey) {
  std::multimap<std::string, std::string> headers;
  for (const auto& [path, file] : survey.files) {
    if (isKernelSource(path))
      survey.kernelSide.push_back(path);
    else if (isHeader(path))
      headers.emplace(nameOfFile(path), path);
  }
  for (size_t i = 0; i < survey.kernelSide.size(); ++i)
    for (const std::string& name : survey.files[survey.kernelSide[i]]->mentions) {
      survey.includers.emplace(name, survey.kernelSide[i]);
      while (auto header = headers.extract(name))
        survey.kernelSide.push_back(header.mapped());
    }
}

} // namespace

bool isKernelSource(std::string_view path) {
  return endsWithAny(path, {".cl", ".clcpp", ".ocl", ".opencl"});
}

bool isHeader(std::string_view path) {
  return endsWithAny(path, {".h", ".clh", ".hcl", ".hpp", ".inc", ".inl"});
}

void Surveyor::addRoot(const std::string& folder) {
  std::lock_guard lock(mutex_);
  if (!std::ranges::contains(roots_, folder))
    roots_.insert(std::ranges::upper_bound(roots_, folder), folder);
}

void Surveyor::removeRoot(const std::string& folder) {
  std::lock_guard lock(mutex_);
  std::erase(roots_, folder);
  surveys_.erase(folder);
}

std::vector<std::string> Surveyor::roots() const {
  std::lock_guard lock(mutex_);
  return roots_;
}

std::string Surveyor::rootOf(const std::string& path) const {
  for (const std::string& root : roots())
    if (path.starts_with(root + "/"))
      return root;
  return folderOfFile(path);
}

std::shared_ptr<const Survey> Surveyor::last(const std::string& root) const {
  std::lock_guard lock(mutex_);
  auto found = surveys_.find(root);
  return found == surveys_.end() ? nullptr : found->second;
}

std::shared_ptr<const Survey> Surveyor::fresh(const std::string& root) {
  std::lock_guard turn(surveying_);
  auto previous = last(root);
  auto survey = std::make_shared<Survey>();
  for (const std::string& path : filesUnder(root, std::ranges::count(roots(), root))) {
    uint64_t stamp = stampOf(path);
    auto known = previous && previous->files.contains(path) ? previous->files.at(path) : nullptr;
    if (stamp)
      survey->files[path] = known && known->stamp == stamp ? known : surveyFile(path, stamp);
  }
  if (previous && previous->files == survey->files)
    return previous;
  connect(*survey);
  std::lock_guard lock(mutex_);
  return surveys_[root] = survey;
}

} // namespace clscope
