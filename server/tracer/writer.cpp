#include "server/tracer/writer.h"

#include "server/process/descriptor.h"
#include "server/tracer/queues.h"

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

namespace clscope::tracer {
namespace {

constexpr size_t largestChunk = 1 << 20;

const char* folder;
Shared* sharedPage;
pthread_key_t writerKey;
/// 0 until this process takes its first chunk.
std::atomic<uint32_t> fileNumber;
std::atomic<uint64_t> fileSize;

std::string pathOf(const std::string& name) { return folder + ("/" + name); }

/// No descriptor is kept open, because applications close those that they do not know.
Descriptor openFile(const std::string& name, int flags) {
  return Descriptor(::open(pathOf(name).c_str(), flags | O_CREAT | O_CLOEXEC, 0600));
}

/// Takes the space first, since a store into a hole on a full disk raises SIGBUS, and leaves some
/// for the application.
void* mapFile(const Descriptor& file, uint64_t offset, size_t size) {
  struct statvfs disk{};
  if (::fstatvfs(file.get(), &disk) != 0 ||
      disk.f_bavail < std::min<uint64_t>(disk.f_blocks / 20, (256 << 20) / disk.f_frsize) ||
      ::posix_fallocate(file.get(), offset, size) != 0)
    return MAP_FAILED;
  return ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), offset);
}

[[gnu::constructor]] void markLoaded() {
  if (const char* given = ::getenv(logVariable); given && !::getauxval(AT_SECURE)) {
    // Applications overwrite their environment to set their title.
    folder = ::strdup(given);
    openFile(loadedFile, O_WRONLY);
  }
}

bool mapShared() {
  if (!folder)
    markLoaded();
  if (!folder)
    return false;
  Descriptor file = openFile(sharedFile, O_RDWR);
  void* page = mapFile(file, 0, sizeof(Shared));
  if (page == MAP_FAILED)
    return false;
  // The mapping holds the lock after the descriptor is closed.
  ::flock(file.get(), LOCK_SH);
  sharedPage = static_cast<Shared*>(page);
  return true;
}

} // namespace

uint64_t hashOf(std::string_view bytes, uint64_t seed) {
  for (unsigned char byte : bytes)
    seed = (seed ^ byte) * 0x100000001b3;
  return seed;
}

bool openLog() {
  static const bool opened = mapShared();
  return opened;
}

Shared& shared() { return *sharedPage; }

bool appendToFile(const std::string& name, std::string_view bytes) {
  Descriptor file = openFile(name, O_WRONLY | O_APPEND);
  for (ssize_t size = 0; !bytes.empty(); bytes.remove_prefix(size))
    if (size = ::write(file.get(), bytes.data(), bytes.size()); size < 0)
      return false;
  return true;
}

bool replaceFile(const std::string& name, std::string_view bytes) {
  std::string temporary = name + "." + std::to_string(::syscall(SYS_gettid));
  return appendToFile(temporary, bytes) &&
         ::rename(pathOf(temporary).c_str(), pathOf(name).c_str()) == 0;
}

Writer& Writer::start() {
  [[maybe_unused]] static const int created =
      ::pthread_key_create(&writerKey, [](void*) { delete std::exchange(current, nullptr); });
  current = new Writer;
  ::pthread_setspecific(writerKey, current);
  startWatching();
  return *current;
}

void Writer::afterFork() {
  current = nullptr;
  fileNumber = 0;
  fileSize = 0;
}

void Writer::takeChunk(size_t atLeast) {
  int applicationErrno = errno;
  if (openCalls_ > 0)
    earlierChunks_.push_back(chunk_);
  else
    earlierChunks_.clear();
  if (uint32_t none = 0; fileNumber == none)
    fileNumber.compare_exchange_strong(none, ++std::atomic_ref(shared().processes));

  chunkSize_ = std::min(chunkSize_ * 2, largestChunk);
  size_t size = std::max(chunkSize_, ((atLeast + sizeof(ChunkHeader)) / chunkUnit + 1) * chunkUnit);
  void* start = MAP_FAILED;
  if (!shared().dropped)
    start = mapFile(openFile(std::to_string(fileNumber) + ".calls", O_RDWR),
                    fileSize.fetch_add(size), size);
  if (start != MAP_FAILED) {
    chunk_ = {static_cast<char*>(start), [size](char* mapped) { ::munmap(mapped, size); }};
  } else {
    shared().dropped = 1;
    chunk_ = {new char[size](), std::default_delete<char[]>()};
  }
  next_ = chunk_.get() + sizeof(ChunkHeader);
  end_ = chunk_.get() + size;

  auto& header = *reinterpret_cast<ChunkHeader*>(chunk_.get());
  header.size = size;
  header.process = ::getpid();
  header.thread = ::syscall(SYS_gettid);
  ::prctl(PR_GET_NAME, header.threadName);
  publish(header.magic, chunkMagic);
  errno = applicationErrno;
}

void noteText(Topic topic, std::string_view text) {
  auto& record = Writer::mine().reserve<Record>(noteSize(text.size()));
  record.error = int16_t(topic);
  record.packedDuration = text.size();
  record.startNs = now();
  std::memcpy(&record + 1, text.data(), text.size());
  publish(record.kind, Kind::note);
}

} // namespace clscope::tracer
