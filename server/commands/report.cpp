#include "protocol/messages/report.h"

#include "server/commands/registry.h"
#include "server/report/page.h"
#include "server/workspace/documents.h"
#include "server/workspace/files.h"

#include <filesystem>
#include <set>

namespace clscope {
namespace {

/// A page with more text than this is slow to open, and too large to send to anyone.
constexpr size_t maxSourceBytes = 32 << 20;

void collectFiles(const Json& value, std::set<std::string>& files) {
  if (auto file = value.find("file"); file != value.end() && file->is_string())
    if (value.contains("line"))
      files.insert(*file);
  if (value.is_structured())
    for (const Json& item : value)
      collectFiles(item, files);
}

/// A stranger's result, or a #line, may name a private key, and pages are passed around.
std::string readSource(const std::string& file) {
  static const std::set<std::string> endings{".cl", ".ocl", ".clcpp", ".clh", ".opencl",
                                             ".h",  ".hh",  ".hpp",   ".inc", ".inl",
                                             ".c",  ".cc",  ".cpp",   ".cxx"};
  if (!endings.contains(std::filesystem::path(file).extension()))
    fail(Blame::input, "make the report", "its name does not end as a source file's does",
         "Rename it to end in .cl or .h.");
  return readText(file);
}

/// By path: `{text}`, or `{missing}` with the reason.
Json sourcesOf(const Context& context, const ReportRequest& request) {
  std::set<std::string> files;
  collectFiles(request.result, files);
  auto known = request.sources;
  known.merge(context.get<Documents>().snapshot());

  Json sources = Json::object();
  size_t bytes = 0;
  for (const std::string& file : files) {
    try {
      std::string text = known.contains(file) ? std::move(known[file]) : readSource(file);
      if (bytes + text.size() > maxSourceBytes) {
        sources[file]["missing"] = "a report holds at most 32 MiB of source";
        continue;
      }
      bytes += text.size();
      sources[file]["text"] = std::move(text);
    } catch (const Error& error) {
      sources[file]["missing"] = error.failure.cause;
    }
  }
  return sources;
}

ReportResult report(const Context& context, const ReportRequest& request) {
  const Json& result = request.result;
  if (!result.contains("method") && !result.contains("error"))
    fail(Blame::input, "make the report", "this is not a result of clscope: it has no \"method\"",
         "Give what a command saved with --output, or what a request returned.");
  if (result.contains("format") && result["format"] != CommandResult().format)
    fail(Blame::input, "make the report",
         fmt::format("the result has format {}, and this clscope reads format {}",
                     dumpJson(result["format"]), CommandResult().format),
         "Use the version of clscope that saved it, or run the command again.");

  std::string data = fmt::format(R"({{"result":{},"sources":{}}})", dumpJson(result),
                                 dumpJson(sourcesOf(context, request)));
  std::string_view page = reportPage();
  size_t marker = page.find(reportDataMarker);
  ReportResult made;
  made.html.reserve(page.size() + data.size());
  made.html = page.substr(0, marker);
  // With no "<" in it, no text can end the element that holds it.
  for (char byte : data)
    if (byte == '<')
      made.html += "\\u003c";
    else
      made.html += byte;
  made.html += page.substr(marker + reportDataMarker.size());
  return made;
}

const Command<ReportRequest> reportCommand(report);

} // namespace
} // namespace clscope
