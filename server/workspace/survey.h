#pragma once

// What a quick look at the workspace's text shows, with no compiler. It only suggests: whatever is
// taken from it is then tried with Clang.

#include "protocol/messages/editor.h"

#include <memory>
#include <mutex>

namespace clscope {

struct SurveyedName : editor::Range {
  std::string name;
  editor::Kind kind = editor::Kind::variable;
};

/// A -D in host code.
struct HostMacro : editor::Range {
  std::string name;
  /// Unset if the host computes it.
  std::optional<std::string> value;
  bool isFloat = false;
};

struct SurveyedFile {
  uint64_t stamp = 0;
  size_t size = 0;
  /// Names of files, without their folders: those included, or in host code, the kernels named.
  std::vector<std::string> mentions;
  /// At file scope.
  std::vector<SurveyedName> definitions;
  std::vector<HostMacro> macros;
};

bool isKernelSource(std::string_view path);
bool isHeader(std::string_view path);
/// The first place outside comments where the name stands alone.
std::optional<editor::Range> findWord(std::string_view text, const std::string& name);
SurveyedFile surveySource(std::string_view text);
SurveyedFile surveyHostCode(std::string_view text);

struct Survey {
  std::map<std::string, std::shared_ptr<const SurveyedFile>> files;
  /// Sources and headers, by the name of a file that they include.
  std::multimap<std::string, std::string> includers;
  /// The kernel sources, and the headers that they include.
  std::vector<std::string> kernelSide;
};

/// Keeps a survey of each of the client's folders. Reads, and never runs or writes. Thread-safe.
class Surveyor {
public:
  void addRoot(const std::string& folder);
  void removeRoot(const std::string& folder);
  std::vector<std::string> roots() const;
  /// The outermost root that holds the file, or else the file's own folder.
  std::string rootOf(const std::string& path) const;

  /// Reads what has changed. Gives the same object as before if nothing has. Looks into subfolders
  /// only in the client's roots.
  std::shared_ptr<const Survey> fresh(const std::string& root);
  /// Never waits. Null before the first fresh().
  std::shared_ptr<const Survey> last(const std::string& root) const;

private:
  mutable std::mutex mutex_;
  std::mutex surveying_;
  std::vector<std::string> roots_;
  std::map<std::string, std::shared_ptr<const Survey>> surveys_;
};

inline std::string nameOfFile(const std::string& path) { return path.substr(path.rfind('/') + 1); }
inline std::string folderOfFile(const std::string& path) { return path.substr(0, path.rfind('/')); }

} // namespace clscope
