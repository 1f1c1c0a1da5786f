#pragma once

// The rewriting of a whole program whose kernels can be observed while they run, and the layout of
// what it records. Records are 64-bit words in one buffer, with a run of them for each replica.

#include "protocol/messages/source.h"

namespace clscope {

/// The kernel that fetches autorun kernels' records is named this, and then a hash of the source.
constexpr std::string_view collectorPrefix = "clscope_collect_";
/// Defined for the emulator, where a kernel that waits can give its core away.
constexpr auto emulatedMacro = "_CS_EMULATED";

/// What one channel call did on one channel.
struct TapRecord {
  uint64_t items, stalls, depthSum, greatestDepth;
  /// One more than the channel's place in its array, or 0 before the first attempt.
  uint64_t element;
};

/// A channel call that a kernel reaches.
struct Tap : Location {
  /// What a replica's first word calls it, in its high half. The low half is the element.
  uint32_t number = 0;
  std::string channel;
  std::vector<uint64_t> shape;
  std::optional<uint64_t> depth;
  bool io = false;
  bool write = false;
  bool blocking = false;
  /// Whether it reads a channel whose writer tells of each item, so that the depth is known.
  bool gauged = false;
  /// Set where the call's indices are constants.
  std::optional<uint64_t> element;
  /// Where its TapRecords start: one for each element, or one if the element is always the same.
  uint32_t word = 0;
  uint32_t records = 1;
};
CLSCOPE_FIELDS_WITH_BASE(Tap, Location, number, channel, shape, depth, io, write, blocking, gauged,
                         element, word, records)

struct WatchedLine : Location {
  uint32_t word = 0;
};
CLSCOPE_FIELDS_WITH_BASE(WatchedLine, Location, word)

struct WatchedKernel : Location {
  std::string name;
  bool autorun = false;
  /// Of its replicas. Empty if there is only one.
  std::vector<uint64_t> shape;
  /// Of the first replica's words, and how many each has.
  uint32_t offset = 0;
  uint32_t words = 0;
  std::vector<WatchedLine> lines;
  std::vector<Tap> taps;
};
CLSCOPE_FIELDS_WITH_BASE(WatchedKernel, Location, name, autorun, shape, offset, words, lines, taps)

/// Each kernel that the host launches takes the buffer of records as a last argument.
struct Watched {
  std::string text;
  std::string collector;
  std::vector<WatchedKernel> kernels;
  uint32_t words = 0;
};
CLSCOPE_FIELDS(Watched, text, collector, kernels, words)

struct WatchRequest : SourceInput {
  static constexpr auto method = "watch";
  using Result = Watched;
};
CLSCOPE_FIELDS_WITH_BASE(WatchRequest, SourceInput)

} // namespace clscope
