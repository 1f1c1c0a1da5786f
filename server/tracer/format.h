#pragma once

// A log is a folder. Each traced process writes one file, N.calls, made of chunks that each belong
// to one thread. Chunks are mapped into memory, so the kernel keeps what was stored in them however
// the process ends. A record is stored when its call begins and is completed in place. The layout
// is the same on every little-endian machine.

#include "server/tracer/functions.h"

#include <cstddef>

namespace clscope::tracer {

constexpr auto logVariable = "CLSCOPE_TRACE_LOG";
/// Launches to capture: KERNEL:INDEX, each followed by a comma.
constexpr auto captureVariable = "CLSCOPE_TRACE_CAPTURE";
/// The library that the stand-in passes calls to.
constexpr auto libraryVariable = "CLSCOPE_TRACE_OPENCL";

/// All processes map this file, and hold a shared lock on it for as long as they live.
constexpr auto sharedFile = "shared";
/// Made by any process that loads the tracer, even if it never calls OpenCL.
constexpr auto loadedFile = "loaded";

struct Shared {
  uint32_t processes;
  /// Not 0 if records were dropped for lack of space.
  uint32_t dropped;
  /// When a process was last seen alive.
  uint64_t heartbeatNs;
  /// An open-addressed table by the hash of the name, so that launches are numbered across
  /// processes.
  struct Kernel {
    uint64_t hash;
    uint64_t launches;
  } kernels[16383];
};

/// The largest page size in use. Chunks are multiples of it.
constexpr size_t chunkUnit = 64 << 10;
constexpr uint32_t chunkMagic = 0x31534c43;

struct ChunkHeader {
  uint32_t magic;
  uint32_t size;
  uint32_t process;
  uint32_t thread;
  char threadName[16];
};

enum class Kind : uint8_t { end, call, object, command, launch, note };

struct Record {
  /// Stored last.
  Kind kind;
  Function function;
  /// For a note, its topic.
  int16_t error;
  /// 0 until the call returns. For a note, the length of its text.
  uint32_t packedDuration;
  /// On CLOCK_MONOTONIC.
  uint64_t startNs;

  // Exact for up to two seconds, and to 66 µs beyond.
  static constexpr uint32_t coarse = 1U << 31;
  static uint32_t pack(uint64_t ns) { return ns + 1 < coarse ? ns + 1 : coarse | (ns >> 16); }
  uint64_t durationNs() const {
    return packedDuration & coarse ? uint64_t(packedDuration - coarse) << 16
                                   : packedDuration - returned();
  }
  bool returned() const { return packedDuration != 0; }
};

/// A call that creates, retains or releases an object.
struct ObjectRecord : Record {
  uint64_t handle;
  /// Of device memory that it allocated.
  uint64_t bytes;
};

enum class Progress : uint8_t { pending, timed, untimed, failed };

struct CommandRecord : Record {
  Progress progress;
  uint8_t blocking;
  /// For a launch.
  uint8_t dimensions;
  /// Whether the application took its event, and so must release it.
  uint8_t givesEvent;
  uint32_t queue;
  uint64_t event;
  /// For a launch, the hash of the kernel's name.
  uint64_t bytesOrKernel;
  /// On the device's clock.
  uint64_t queuedNs, beganNs, endedNs;
};

struct LaunchRecord : CommandRecord {
  uint64_t index;
  /// Only the first `dimensions` are stored. `local` is 0 if the driver chose.
  struct Extent {
    uint64_t global, local;
  } extents[3];

  static constexpr size_t sizeFor(size_t dimensions) {
    return sizeof(LaunchRecord) - (3 - dimensions) * sizeof(Extent);
  }
};

/// A note's text is fields that each end with a zero byte. Numbers are decimal.
enum class Topic : int16_t {
  /// Its number, its device's handle, its device's name.
  queue,
  /// The hash of its name, its name, the key of its build.
  kernel,
  /// A handle that clCreateKernelsInProgram gave.
  kernelInProgram,
  /// Its key, origin, source file, options, working folder, whether it succeeded, duration, log.
  build,
  /// The name of a function that was reached by its address, and so is not traced.
  extension,
  /// A call of clGetProfileDataDeviceIntelFPGA: its status, negated, and the device's name.
  vendorCounters,
  /// The rest start with a kernel's name and a launch's index.
  /// The key of its build, its device's name, then global sizes, local sizes and offsets.
  captured,
  /// Its position, its form (see capture.cpp), then what that form needs.
  argument,
  /// The launch ended and its outputs were saved.
  outputs,
  /// The reason.
  refused,
};

constexpr size_t noteSize(size_t length) { return sizeof(Record) + (length + 7) / 8 * 8; }

static_assert(sizeof(Record) == 16 && sizeof(CommandRecord) == 64 && sizeof(LaunchRecord) == 120);

} // namespace clscope::tracer
