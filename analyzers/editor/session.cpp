#include "analyzers/editor/session.h"

#include "analyzers/editor/completion.h"
#include "analyzers/editor/format.h"
#include "analyzers/editor/lexing.h"
#include "analyzers/editor/navigation.h"

#include <malloc.h>

namespace clscope::editor {
namespace {

/// What a worker holds between requests.
struct {
  SourceInput input;
  std::map<std::string, Unit> units;
  BarePreamble bare;
  /// The unit that was updated last, if no text has changed since.
  Unit* current = nullptr;
  std::optional<std::string> includer;
} session;

void sync(Subject& subject) {
  if (!subject.closed.empty() || !subject.unsaved.empty())
    session.current = nullptr;
  for (const std::string& path : subject.closed) {
    session.input.unsaved.erase(path);
    session.units.erase(path);
  }
  if (!subject.closed.empty())
    ::malloc_trim(0);
  for (auto& [path, text] : subject.unsaved)
    session.input.unsaved[path] = std::move(text);
}

/// The server asks for a check soon after the disk changes, so most questions need not look.
enum class Disk { trust, look };

Unit& unitFor(Subject& subject, Disk disk = Disk::trust) {
  sync(subject);
  Unit& unit = session.units[subject.path];
  if (disk == Disk::look || session.current != &unit || unit.options() != subject.options ||
      session.includer != subject.includer || !session.input.unsaved.contains(subject.path)) {
    session.current = nullptr;
    session.input.path = subject.path;
    session.input.options = subject.options;
    session.input.dialect = subject.dialect;
    unit.update(session.input, session.includer = subject.includer, session.bare);
    session.current = &unit;
  }
  subject.at.begin = std::min<size_t>(subject.at.begin, unit.text().size());
  subject.at.end = std::clamp<size_t>(subject.at.end, subject.at.begin, unit.text().size());
  return unit;
}

} // namespace

Effort answer(CheckRequest& request, const std::function<void(const Checked&)>& report) {
  Effort effort = unitFor(request, Disk::look).check(report);
  // The syntax tree of a whole file is many times the size of what is kept of it.
  if (effort.parsed > 8)
    ::malloc_trim(0);
  return effort;
}

std::vector<Problem> answer(ThoroughRequest& request) {
  auto problems = checkThoroughly(request);
  ::malloc_trim(0);
  return problems;
}

bool answer(SyncRequest& request) {
  sync(request);
  return true;
}

Completions answer(CompleteRequest& request) {
  Unit& unit = unitFor(request);
  return complete(unit, request.at.begin);
}

std::vector<std::string> answer(RespellRequest& request) {
  Unit& unit = unitFor(request);
  return respell(unit, request.at);
}

std::optional<CallHelp> answer(CallHelpRequest& request) {
  Unit& unit = unitFor(request);
  return callHelp(unit, request.at.begin);
}

std::optional<Hover> answer(HoverRequest& request) {
  Unit& unit = unitFor(request);
  return hover(unit, request.at.begin);
}

std::optional<Target> answer(TargetRequest& request) {
  Unit& unit = unitFor(request, Disk::look);
  return targetAt(unit, request.at.begin);
}

Uses answer(UsesRequest& request) {
  return usesOf(unitFor(request, Disk::look), request.target, request.newName);
}

std::vector<OutlineEntry> answer(OutlineRequest& request) {
  return unitFor(request).facts().outline;
}

std::vector<uint32_t> answer(TokensRequest& request) {
  Unit& unit = unitFor(request);
  return tokensOf(unit, request.at, request.withWords);
}

std::vector<Label> answer(HintsRequest& request) {
  auto hints = unitFor(request).facts().hints;
  std::erase_if(hints, [&](const Label& hint) { return !request.at.contains(hint.begin); });
  return hints;
}

std::vector<Label> answer(LinksRequest& request) { return unitFor(request).facts().links; }

std::vector<Label> answer(FoldsRequest& request) { return foldsOf(unitFor(request).text()); }

std::vector<Label> answer(FormatRequest& request) {
  Unit& unit = unitFor(request);
  // Not the unit's text, which a dialect may have rewritten.
  const auto& unsaved = session.input.unsaved;
  auto open = unsaved.find(request.path);
  return format(request, open == unsaved.end() ? unit.text() : open->second, unit.files());
}

} // namespace clscope::editor
