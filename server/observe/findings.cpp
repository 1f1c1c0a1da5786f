#include "server/observe/checking.h"

#include <fmt/format.h>

namespace clscope {
namespace {

const char* verbOf(const Site& site) {
  return site.atomic    ? "atomically accesses"
         : !site.writes ? "reads"
         : site.reads   ? "updates"
                        : "writes";
}

class Explainer {
public:
  Explainer(const Checked& checked, const Plan& plan, const FoundFault& found)
      : plan_(plan), observer_(*checked.observer), found_(found),
        site_(observer_.sites.at(found.site)),
        allocation_(observer_.allocations.at(found.allocation)),
        offset_(int64_t(uint64_t(found.offsetHigh) << 32 | found.offsetLow)),
        item_(itemName({found.item[0], found.item[1], found.item[2]})) {}

  Finding explain() {
    switch (found_.fault) {
    case Fault::outside:
      return finding("out-of-bounds", outside());
    case Fault::index:
      return finding("out-of-bounds",
                     fmt::format("{} {} {} with the {} {}, but it must be from 0 to {}", item_,
                                 verbOf(site_), site_.text,
                                 site_.space == Space::image ? "coordinate" : "index", offset_,
                                 found_.detail - 1));
    case Fault::misaligned:
      return finding(
          "misaligned-access",
          fmt::format("{} {} {} bytes at byte {} of {}, which is not aligned for their type", item_,
                      verbOf(site_), site_.bytes, offset_, allocation_.name));
    case Fault::uninitialized:
      return finding("uninitialized-read",
                     fmt::format("{} reads {}, which nothing has written", item_,
                                 found_.allocation ? element() : site_.text));
    case Fault::divergence: {
      Finding divergence = finding(
          "barrier-divergence",
          fmt::format("{} does not reach {}, although others in its group do", item_, site_.text));
      const Site& cause = observer_.sites.at(found_.detail);
      divergence.notes.push_back({cause, "it parts from them here: " + cause.text});
      return divergence;
    }
    case Fault::division:
      return finding("division-by-zero",
                     fmt::format("{} divides by zero in {}", item_, site_.text));
    case Fault::nan:
      return finding(
          "non-finite",
          fmt::format("{} makes a NaN or an infinity from finite values in {}", item_, site_.text));
    default:
      return race();
    }
  }

private:
  using Ids = std::array<uint64_t, 3>;

  std::string itemName(const Ids& ids) const {
    size_t rank = plan_.launch.global.size();
    return rank == 1
               ? fmt::format("work-item {}", ids[0])
               : fmt::format("work-item ({})", fmt::join(ids.begin(), ids.begin() + rank, ", "));
  }

  std::string element() const {
    auto size = int64_t(allocation_.elementBytes);
    if (!allocation_.parameter && allocation_.bytes == allocation_.elementBytes && offset_ == 0)
      return allocation_.name;
    int64_t within = (offset_ % size + size) % size;
    return fmt::format("{}[{}]{}", allocation_.name, (offset_ - within) / size,
                       within ? fmt::format(" at its byte {}", within) : "");
  }

  Finding finding(const char* rule, const std::string& message) const {
    Finding finding{site_, rule, Severity::error, message};
    if (found_.count > 1)
      finding.message +=
          fmt::format(" ({}{} times)", found_.count >= FaultRecord::countLimit ? "at least " : "",
                      std::min(found_.count, FaultRecord::countLimit));
    if (site_.inMacro)
      finding.notes.push_back({*site_.inMacro, "inside this macro"});
    return finding;
  }

  std::string outside() const {
    if (found_.allocation == 0)
      return fmt::format("{} {} {}, through a pointer that is null or leads into no buffer", item_,
                         verbOf(site_), site_.text);
    uint64_t bytes =
        allocation_.parameter ? plan_.arguments[*allocation_.parameter].size : allocation_.bytes;
    return fmt::format(
        "{} {} {}{}, but {} has {} element{}", item_, verbOf(site_),
        site_.bytes > allocation_.elementBytes ? fmt::format("{} bytes from ", site_.bytes) : "",
        element(), allocation_.name, bytes / allocation_.elementBytes,
        bytes == allocation_.elementBytes ? "" : "s");
  }

  /// A cell names one of those who came before, which may be the reporter itself if there were
  /// many.
  std::string rivalName(uint64_t who) const {
    const InstrumentRequest& request = observer_.request;
    if (found_.rival == Rival::group)
      return "a work-item of another group";
    if (found_.rival == Rival::groupMate && who == request.groupSize())
      return "an asynchronous copy";
    Ids ids{};
    uint64_t local = who % request.groupSize(), group = who / request.groupSize();
    for (size_t i = 0; i < 3; local /= request.local[i], group /= request.groupsAlong(i), ++i) {
      uint64_t first = i < plan_.launch.offset.size() ? plan_.launch.offset[i] : 0;
      uint64_t place = found_.rival == Rival::item ? group % request.groupsAlong(i)
                                                   : (found_.item[i] - first) / request.local[i];
      ids[i] = first + place * request.local[i] + local % request.local[i];
    }
    return itemName(ids) == item_ ? "another work-item" : itemName(ids);
  }

  uint32_t ownerOf(uint32_t allocation) const {
    auto parameter = observer_.allocations[allocation].parameter;
    if (!parameter)
      return ~allocation;
    const auto& alias = plan_.arguments[*parameter].alias;
    return alias ? alias->argument : *parameter;
  }

  const Site& rivalSite(uint32_t colour, uint32_t mask) const {
    const Site* best = &site_;
    for (const Site& site : observer_.sites) {
      if (!site.colour || (*site.colour & mask) != colour ||
          std::ranges::none_of(site.allocations, [&](uint32_t a) {
            return ownerOf(a) == ownerOf(found_.allocation);
          }))
        continue;
      best = &site;
      if (site.writes == bool(found_.detail & (cell::written | cell::atomic)))
        break;
    }
    return *best;
  }

  Finding race() const {
    const CellLayout& layout = observer_.layouts.at(size_t(found_.rival));
    uint32_t bits = found_.detail >> cell::flagBits, colourMask = (1U << layout.colourBits) - 1;
    const Site& other = rivalSite(bits & colourMask, colourMask);
    std::string rival = rivalName(bits >> layout.colourBits & ((1U << layout.whoBits) - 1));
    Finding race = finding(
        "data-race",
        found_.fault == Fault::sameValue
            ? fmt::format("{} and {} both write {}, but the same value", item_, rival, element())
            : fmt::format("{} {} {} and {} {} it, with nothing to order them", item_, verbOf(site_),
                          element(), rival, verbOf(other)));
    race.notes.push_back({other, fmt::format("the other access: {}", other.text)});
    // Reading a volatile before a compare-and-swap is the usual way to build a wider atomic.
    auto isPeek = [](const Site& site) { return site.isVolatile && !site.writes && !site.atomic; };
    if (found_.fault == Fault::sameValue)
      race.severity = Severity::hint;
    else if ((site_.atomic && isPeek(other)) || (other.atomic && isPeek(site_)))
      race.severity = Severity::warning;
    return race;
  }

  const Plan& plan_;
  const Observer& observer_;
  const FoundFault& found_;
  const Site& site_;
  const Allocation& allocation_;
  int64_t offset_;
  std::string item_;
};

bool samePlace(const Location& a, const Location& b) { return a == b; }

bool involves(const Finding& race, const Location& place) {
  return race.rule == "data-race" &&
         (samePlace(race, place) || samePlace(race.notes.back(), place));
}

} // namespace

std::vector<Finding> findingsOf(const Checked& checked, const Plan& plan) {
  std::vector<Finding> all, kept;
  for (const FoundFault& found : checked.faults)
    if (found.fault != Fault::tooManyBarriers)
      all.push_back(Explainer(checked, plan, found).explain());
  std::ranges::sort(all, {}, [](const Finding& f) {
    return std::tie(f.severity, f.file, f.line, f.column, f.message);
  });
  for (const Finding& finding : all) {
    auto repeats = [&](const Finding& earlier) {
      if (finding.rule == "data-race")
        return involves(earlier, finding) && involves(earlier, finding.notes.back()) &&
               samePlace(earlier, earlier.notes.back()) == samePlace(finding, finding.notes.back());
      return earlier.rule == finding.rule && samePlace(earlier, finding) &&
             earlier.notes == finding.notes;
    };
    // Whether a racing read comes before the write is luck. The race is the fault.
    auto explains = [&](const Finding& race) {
      return finding.rule == "uninitialized-read" && race.severity == Severity::error &&
             involves(race, finding);
    };
    if (std::ranges::none_of(kept, repeats) && std::ranges::none_of(all, explains))
      kept.push_back(finding);
  }
  return kept;
}

} // namespace clscope
