#include "analyzers/checks/design.h"

namespace clscope::analysis {
namespace {

constexpr auto rule = "channel-ends";

const ChannelEnd* firstEnd(const FpgaChannel& channel, bool write) {
  auto found = std::ranges::find(channel.ends, write, &ChannelEnd::write);
  return found == channel.ends.end() ? nullptr : &*found;
}

/// Whether the file seems to hold only some of the kernels that share a header of channels.
bool isFragment(const Design& design) {
  auto isJoined = [](const FpgaChannel& channel) {
    return firstEnd(channel, true) && firstEnd(channel, false);
  };
  return llvm::none_of(design.channels, isJoined) ||
         llvm::any_of(design.channels, [](const FpgaChannel& one) { return one.ends.empty(); });
}

Finding lonely(const Location& place, const std::string& name, const std::string& maker, bool write,
               bool blocking) {
  return {place, rule, !write && blocking ? Severity::error : Severity::warning,
          write ? fmt::format("{} has no reader, so {} {} once it is full", name, maker,
                              blocking ? "waits for ever" : "can write no more")
                : fmt::format("{} has no writer, so {} {}", name, maker,
                              blocking ? "waits for ever" : "never gets an item")};
}

/// True if the channel has both ends, or needs only one.
bool checkWhole(const Design& design, const FpgaChannel& channel, std::vector<Finding>& findings) {
  const ChannelEnd *writer = firstEnd(channel, true), *reader = firstEnd(channel, false);
  if (channel.io || (writer && reader))
    return true;
  if (channel.file != design.mainFile && isFragment(design))
    return false;
  std::string name = "`" + channel.name + "`";
  if (const ChannelEnd* end = writer ? writer : reader)
    findings.emplace_back(lonely(*end, name, "`" + end->kernel + "`", end->write, end->blocking))
        .notes.push_back({channel, "it is declared here"});
  else
    findings.push_back({channel, rule, Severity::hint, name + " has no reader and no writer"});
  return false;
}

/// Reports at most one fault of each kind, since an array's elements mostly share theirs.
void checkElements(const Design& design, size_t channel, bool hasBothEnds,
                   std::vector<Finding>& findings) {
  std::array<std::set<int64_t>, 2> possible;
  for (const Transfer& transfer : design.transfers)
    if (transfer.queue.channel == channel)
      possible[transfer.write].insert(transfer.queue.element);
  const FpgaChannel& declared = design.channels[channel];
  bool knowsAllEnds = hasBothEnds && design.isComplete && !design.hasArguments && !declared.io &&
                      !declared.shape.empty();

  std::map<std::pair<int64_t, bool>, const Transfer*> owners;
  std::set<std::pair<std::string, bool>> reported;
  for (const Transfer& transfer : design.transfers) {
    if (transfer.queue.channel != channel || !transfer.isCertain)
      continue;
    int64_t element = transfer.queue.element;
    std::string name = design.nameOf(transfer.queue);
    const char* verb = transfer.write ? "writes" : "reads";
    const Transfer& owner = *owners.try_emplace({element, transfer.write}, &transfer).first->second;
    const auto& others = possible[!transfer.write];
    auto isNew = [&](const char* kind) { return reported.emplace(kind, transfer.write).second; };
    if (element < 0 || element >= design.elementsOf(channel)) {
      if (isNew("outside"))
        findings.push_back({transfer, rule, Severity::error,
                            fmt::format("{} {} {}, but `{}` has {} channels", transfer.maker, verb,
                                        name, declared.name, design.elementsOf(channel))});
    } else if (owner.maker != transfer.maker) {
      if (isNew("shared"))
        findings.push_back(
            {transfer,
             rule,
             Severity::error,
             fmt::format("{} has several {}, {} and {}, but may have only one", name,
                         transfer.write ? "writers" : "readers", owner.maker, transfer.maker),
             {{owner, fmt::format("{} {} it here", owner.maker, verb)}}});
    } else if (knowsAllEnds && !others.contains(element) && !others.contains(Queue::anyElement) &&
               isNew("lonely")) {
      findings.push_back(lonely(transfer, name, transfer.maker, transfer.write, transfer.blocking));
    }
  }
}

} // namespace

void checkChannelEnds(const Design& design, std::vector<Finding>& findings) {
  for (auto [index, channel] : llvm::enumerate(design.channels))
    checkElements(design, index, checkWhole(design, channel, findings), findings);
}

} // namespace clscope::analysis
