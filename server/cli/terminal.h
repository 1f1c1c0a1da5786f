#pragma once

#include "protocol/failure.h"

#include <fmt/format.h>

#include <cstdio>

namespace clscope {

std::string formatDuration(double nanoseconds);
std::string formatBytes(double bytes);
/// With thousands separators.
std::string formatCount(uint64_t count);
/// Relative to the working folder, if inside it.
std::string formatPath(const std::string& path);

/// Prints for people: in colour only on a terminal, and never passing on control characters.
class Terminal {
public:
  enum class Style { plain, bold, dim, good, warning, error };
  using Row = std::vector<std::string>;

  explicit Terminal(std::FILE* stream);

  void write(std::string_view text, Style style = Style::plain);
  void line(std::string_view text = {}, Style style = Style::plain);
  /// `alignment` has an "l" or an "r" for each column. An empty `header` is left out.
  void table(std::string_view alignment, const Row& header, const std::vector<Row>& rows);
  void findings(const std::vector<Finding>& findings);
  void failure(const Failure& failure);

private:
  void located(const Location& location, std::string_view label, Style style);

  std::FILE* stream_;
  bool colour_;
};

} // namespace clscope
