#include "analyzers/checks/design.h"

namespace clscope::analysis {
namespace {

/// Such as "2 * n + 1".
std::string spelt(const ItemCount& count) {
  std::vector<std::string> parts;
  for (const auto& [name, factor] : count.factors)
    parts.push_back(factor == 1 ? name : fmt::format("{} * {}", factor, name));
  if (parts.empty() || count.constant != 0)
    parts.push_back(std::to_string(count.constant));
  return fmt::to_string(fmt::join(parts, " + "));
}

/// A kernel that moves an item or two is often launched once for each.
bool mayBeLaunchedOften(const ItemCount& count, const ItemCount& other) {
  return !count.repeats && other.repeats && count.constant > 0 &&
         other.constant % count.constant == 0;
}

} // namespace

void checkChannelBalance(const Design& design, std::vector<Finding>& findings) {
  for (const auto& [key, writes] : design.counts) {
    auto found = design.counts.find({key.first, false});
    if (!design.isComplete || !key.second || !writes || found == design.counts.end() ||
        !found->second)
      continue;
    const ItemCount& reads = *found->second;
    const FpgaChannel& channel = design.channels[key.first];
    const ChannelEnd& writer = *std::ranges::find(channel.ends, true, &ChannelEnd::write);
    const ChannelEnd& reader = *std::ranges::find(channel.ends, false, &ChannelEnd::write);
    auto names = llvm::make_first_range(reads.factors);
    bool isProportional = writes->factors != reads.factors;
    // An array's totals would only repeat that one of its channels lacks an end.
    bool isExplained =
        !channel.shape.empty() && std::ranges::contains(findings, "channel-ends", &Finding::rule);
    if (channel.io || isExplained || (!isProportional && writes->constant == reads.constant) ||
        !llvm::equal(llvm::make_first_range(writes->factors), names) ||
        mayBeLaunchedOften(*writes, reads) || mayBeLaunchedOften(reads, *writes) ||
        llvm::any_of(channel.ends, [&](const ChannelEnd& end) {
          return end.kernel != (end.write ? writer : reader).kernel;
        }))
      continue;

    bool starves =
        std::tie(writes->factors, writes->constant) < std::tie(reads.factors, reads.constant);
    Finding finding{starves ? reader : writer, "channel-balance",
                    // Each kernel may be given its own count, under one name.
                    isProportional ? Severity::hint : Severity::warning};
    finding.message = fmt::format("`{}` writes {} items to `{}`, but `{}` reads {}", writer.kernel,
                                  spelt(*writes), channel.name, reader.kernel, spelt(reads));
    if (!names.empty() && writer.kernel != reader.kernel)
      finding.message +=
          fmt::format(" (if both get the same {})", fmt::join(names.begin(), names.end(), " and "));
    finding.message += starves ? " and waits for ever" : " and leaves the rest";
    finding.notes.push_back(
        {starves ? writer : reader, starves ? "they are written here" : "they are read here"});
    findings.push_back(std::move(finding));
  }
}

} // namespace clscope::analysis
