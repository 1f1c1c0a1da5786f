#include "server/cli/terminal.h"

#include "protocol/codec.h"

#include <filesystem>
#include <unistd.h>

namespace clscope {
namespace {

std::string scaled(double value, double step, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit)
    value /= step;
  int decimals = unit == units.begin() || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}", value, decimals, *unit);
}

size_t widthOf(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

} // namespace

std::string formatDuration(double nanoseconds) {
  return scaled(nanoseconds, 1000, {"ns", "µs", "ms", "s"});
}

std::string formatBytes(double bytes) {
  return scaled(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB"});
}

std::string formatCount(uint64_t count) { return fmt::to_string(fmt::group_digits(count)); }

std::string formatPath(const std::string& path) {
  static const std::string here = std::filesystem::current_path() / "";
  return path.starts_with(here) ? path.substr(here.size()) : path;
}

Terminal::Terminal(std::FILE* stream)
    : stream_(stream), colour_(::isatty(::fileno(stream)) && !std::getenv("NO_COLOR")) {}

void Terminal::write(std::string_view text, Style style) {
  std::string safe(text);
  std::ranges::replace_if(
      safe, [](unsigned char c) { return std::iscntrl(c) && !std::isspace(c); }, '?');
  static constexpr const char* codes[] = {"", "1", "2", "32", "1;33", "1;31"};
  if (colour_ && style != Style::plain)
    safe = fmt::format("\x1b[{}m{}\x1b[0m", codes[int(style)], safe);
  std::fwrite(safe.data(), 1, safe.size(), stream_);
}

void Terminal::line(std::string_view text, Style style) {
  write(text, style);
  if (!text.ends_with('\n'))
    write("\n");
}

void Terminal::table(std::string_view alignment, const Row& header, const std::vector<Row>& rows) {
  std::vector<size_t> widths(alignment.size());
  auto measure = [&](const Row& row) {
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], widthOf(row[i]));
  };
  auto print = [&](const Row& row, Style style) {
    std::string text;
    for (size_t i = 0; i < row.size(); ++i) {
      std::string padding(widths[i] - widthOf(row[i]), ' ');
      text += "  " + (alignment[i] == 'r' ? padding + row[i] : row[i] + padding);
    }
    line(text.substr(0, text.find_last_not_of(' ') + 1), style);
  };
  measure(header);
  std::ranges::for_each(rows, measure);
  if (!header.empty())
    print(header, Style::dim);
  for (const Row& row : rows)
    print(row, Style::plain);
}

void Terminal::located(const Location& location, std::string_view label, Style style) {
  write(fmt::format("{}:{}:{}: ", formatPath(location.file), location.line, location.column),
        Style::bold);
  write(fmt::format("{}: ", label), style);
}

void Terminal::findings(const std::vector<Finding>& findings) {
  static constexpr Style styles[] = {Style::error, Style::warning, Style::good};
  for (const Finding& finding : findings) {
    located(finding, nameOf(finding.severity), styles[int(finding.severity)]);
    write(finding.message);
    line(fmt::format(" [{}]", finding.rule), Style::dim);
    for (const Note& note : finding.notes) {
      located(note, "note", Style::dim);
      line(note.message);
    }
  }
}

void Terminal::failure(const Failure& failure) {
  findings(failure.findings);
  write("error: ", Style::error);
  line(failure.cause, Style::bold);
  table("ll", {}, {{"step:", failure.step}, {"fix:", failure.fix}});
  if (failure.log && failure.findings.empty())
    line(*failure.log, Style::dim);
}

} // namespace clscope
