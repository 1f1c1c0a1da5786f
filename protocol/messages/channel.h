#pragma once

#include "protocol/messages/finding.h"

namespace clscope {

/// A call that reads or writes a channel, which the kernel reaches itself or through helpers.
struct ChannelEnd : Location {
  std::string kernel;
  bool write = false;
  bool blocking = true;
};
CLSCOPE_FIELDS_WITH_BASE(ChannelEnd, Location, kernel, write, blocking)

/// A queue between kernels on an Intel FPGA, or an array of such queues.
struct FpgaChannel : Location {
  std::string name;
  /// Of an item.
  std::string type;
  uint64_t itemBytes = 0;
  /// The bounds of an array, outermost first.
  std::vector<uint64_t> shape;
  std::optional<uint64_t> depth;
  /// The board's port that is its other end.
  std::optional<std::string> io;
  std::vector<ChannelEnd> ends;
};
CLSCOPE_FIELDS_WITH_BASE(FpgaChannel, Location, name, type, itemBytes, shape, depth, io, ends)

} // namespace clscope
