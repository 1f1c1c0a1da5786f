#include "protocol/bytes.h"

#include <algorithm>
#include <sys/mman.h>

namespace clscope {

Bytes Bytes::mapped(int descriptor, size_t size) {
  if (size == 0)
    return {};
  void* start =
      ::mmap(nullptr, size, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | (descriptor < 0 ? MAP_ANONYMOUS : MAP_NORESERVE), descriptor, 0);
  if (start == MAP_FAILED)
    throw std::bad_alloc();
  // Faulting in small pages would take longer than the copy through a pipe does.
  ::madvise(start, size, MADV_HUGEPAGE);
  return {{static_cast<std::byte*>(start), size},
          {start, [size](void* block) { ::munmap(block, size); }}};
}

Bytes Bytes::zeroed(size_t size) { return mapped(-1, size); }

Bytes Bytes::copyOf(std::string_view text) {
  Bytes bytes = zeroed(text.size());
  std::ranges::copy(text, bytes.as<char>().begin());
  return bytes;
}

} // namespace clscope
