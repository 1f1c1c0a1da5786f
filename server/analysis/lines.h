#pragma once

#include "server/workspace/files.h"

#include <boost/algorithm/string/split.hpp>

#include <map>

namespace clscope {

/// The lines of files, each read once.
class Lines {
public:
  explicit Lines(std::map<std::string, std::string> unsaved = {}) : unsaved_(std::move(unsaved)) {}

  const std::vector<std::string>& of(const std::string& path) {
    auto [lines, isNew] = files_.try_emplace(path);
    if (isNew)
      boost::split(lines->second,
                   unsaved_.contains(path) ? unsaved_[path] : readTextIfPresent(path).value_or(""),
                   [](char c) { return c == '\n'; });
    return lines->second;
  }

  std::string_view at(const std::string& path, uint32_t line) {
    return line >= 1 && line <= of(path).size() ? of(path)[line - 1] : std::string_view();
  }

private:
  std::map<std::string, std::string> unsaved_;
  std::map<std::string, std::vector<std::string>> files_;
};

} // namespace clscope
