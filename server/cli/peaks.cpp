#include "protocol/messages/peaks.h"

#include "server/cli/subcommand.h"

namespace clscope {
namespace {

void printPeaks(const PeaksResult& result, Terminal& terminal) {
  auto giga = [](double rate) { return fmt::format("{:.1f}", rate / 1e9); };
  const DevicePeaks& peaks = result.peaks;
  terminal.line(fmt::format("Peaks of {}, measured", result.device.name), Terminal::Style::bold);
  terminal.table("lrl", {},
                 {{"global memory", giga(peaks.bytesPerSecond), "GB/s"},
                  {"float", giga(peaks.floatOperationsPerSecond), "G operations/s"},
                  {"int", giga(peaks.integerOperationsPerSecond), "G operations/s"}});
}

const AddSubcommand peaks({"peaks", "Measure the bandwidth and arithmetic peaks of a device again",
                           "clscope peaks --device gpu", placementFlags(), typed(printPeaks)});

} // namespace
} // namespace clscope
