#pragma once

// Writes the log. The tracer's state is never destroyed, since applications call OpenCL from their
// own destructors.

#include "server/tracer/format.h"

#include <atomic>
#include <ctime>
#include <memory>
#include <string>
#include <vector>

namespace clscope::tracer {

inline uint64_t now() {
  timespec time;
  ::clock_gettime(CLOCK_MONOTONIC, &time);
  return uint64_t(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
}

/// Makes a field visible to a reader only after all that was stored before it.
template <class T> void publish(T& field, std::type_identity_t<T> value) {
  std::atomic_ref(field).store(value, std::memory_order_release);
}

/// FNV-1a, which is the same in every process and on every machine.
uint64_t hashOf(std::string_view bytes, uint64_t seed = 0xcbf29ce484222325);

/// Opens the log that the environment names. Without one, nothing else here may be used.
bool openLog();
Shared& shared();
/// Appends to a file in the log's folder.
bool appendToFile(const std::string& name, std::string_view bytes);
/// Writes a file in the log's folder, all or nothing.
bool replaceFile(const std::string& name, std::string_view bytes);

/// One thread's part of the log.
class Writer {
public:
  static Writer& mine() { return current ? *current : start(); }
  /// In a new child process, which must not write into its parent's chunks.
  static void afterFork();

  /// Zeroed space for a record.
  template <class T> T& reserve(size_t size = sizeof(T)) {
    if (size > size_t(end_ - next_)) [[unlikely]]
      takeChunk(size);
    auto* record = reinterpret_cast<T*>(next_);
    next_ += size;
    return *record;
  }

  /// Keeps the record that was reserved last in memory.
  const std::shared_ptr<char>& chunk() const { return chunk_; }

  void begin(Record& record, Kind kind, Function function) {
    ++openCalls_;
    record.function = function;
    record.startNs = now();
    publish(record.kind, kind);
  }

  /// The record stays in memory until this thread reserves another.
  void end(Record& record, uint64_t endNs, int error) {
    record.error = error;
    publish(record.packedDuration, Record::pack(endNs - record.startNs));
    --openCalls_;
  }

private:
  static Writer& start();
  void takeChunk(size_t atLeast);

  [[gnu::tls_model("initial-exec")]] static inline thread_local Writer* current = nullptr;
  char* next_ = nullptr;
  char* end_ = nullptr;
  std::shared_ptr<char> chunk_;
  size_t chunkSize_ = chunkUnit / 2;
  /// Callbacks nest calls, and an outer call's record may lie in an earlier chunk.
  unsigned openCalls_ = 0;
  std::vector<std::shared_ptr<char>> earlierChunks_;
};

void noteText(Topic topic, std::string_view text);

template <class... Fields> void note(Topic topic, const Fields&... fields) {
  std::string text;
  auto add = [&]<class Field>(const Field& field) {
    if constexpr (std::is_integral_v<Field>)
      text += std::to_string(field);
    else
      text += field;
    text += '\0';
  };
  (add(fields), ...);
  noteText(topic, text);
}

} // namespace clscope::tracer
