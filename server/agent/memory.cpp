#include "server/agent/memory.h"

#include <sys/mman.h>
#include <unistd.h>

namespace clscope {
namespace {

constexpr size_t corner[3] = {};

/// Calls a clEnqueue* function that waits for no event, then waits for it.
uint64_t timed(const std::string& step, auto& enqueue, auto... arguments) {
  cl_event event = nullptr;
  check(enqueue(arguments..., 0, nullptr, &event), step);
  Owned<cl_event> owner(event);
  check(OPENCL(clWaitForEvents)(1, &event), step);
  return elapsedNs(event);
}

} // namespace

uint64_t stampOf(cl_event event, cl_profiling_info which) {
  cl_ulong time = 0;
  check(OPENCL(clGetEventProfilingInfo)(event, which, sizeof time, &time, nullptr),
        "read the timer");
  return time;
}

uint64_t elapsedNs(cl_event event, cl_profiling_info from, cl_profiling_info to) {
  uint64_t start = stampOf(event, from);
  return std::max(start, stampOf(event, to)) - start;
}

Memory::Memory(const OpenDevice& device, const DeviceArgument& argument, const Memory* parent,
               Bytes storage)
    : device_(device), argument_(argument), storage_(std::move(storage)) {
  std::string step = "allocate " + argument.name;
  handle_.reset(parent ? createAlias(step, *parent)
                : argument.image
                    ? createImage(step)
                    : checked(step, OPENCL(clCreateBuffer), device.context,
                              CL_MEM_READ_WRITE | (storage_.owner ? CL_MEM_USE_HOST_PTR : 0),
                              argument.size, storage_.span.data()));
}

cl_mem Memory::createAlias(const std::string& step, const Memory& parent) const {
  if (argument_.size == parent.argument_.size) {
    OPENCL(clRetainMemObject)(parent.handle());
    return parent.handle();
  }
  cl_buffer_region part{size_t(argument_.alias->offset), size_t(argument_.size)};
  return checked(step, OPENCL(clCreateSubBuffer), parent.handle(), CL_MEM_READ_WRITE,
                 CL_BUFFER_CREATE_TYPE_REGION, &part);
}

cl_mem Memory::createImage(const std::string& step) {
  const ImageSpec& image = *argument_.image;
  cl_image_format format{image.order, image.type};
  auto [width, height, depth] = region();
  cl_mem_flags access = argument_.restore ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
  if (!device_.modern && image.kind == ImageKind::image2d)
    return checked(step, OPENCL(clCreateImage2D), device_.context, access, &format, width, height,
                   0, nullptr);
  if (!device_.modern)
    return checked(step, OPENCL(clCreateImage3D), device_.context, access, &format, width, height,
                   depth, 0, 0, nullptr);

  static constexpr cl_mem_object_type types[] = {
      CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_MEM_OBJECT_IMAGE1D_ARRAY,
      CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY,  CL_MEM_OBJECT_IMAGE3D};
  cl_image_desc shape{types[int(image.kind)], width};
  shape.image_height = image.kind >= ImageKind::image2d ? height : 0;
  shape.image_depth = image.kind == ImageKind::image3d ? depth : 0;
  if (image.kind == ImageKind::image1dArray || image.kind == ImageKind::image2dArray)
    shape.image_array_size = image.size.back();
  if (image.kind == ImageKind::image1dBuffer)
    imageStorage_.reset(checked(step, OPENCL(clCreateBuffer), device_.context, CL_MEM_READ_WRITE,
                                argument_.size, nullptr));
  shape.buffer = imageStorage_.get();
  return checked(step, OPENCL(clCreateImage), device_.context, access, &format, &shape, nullptr);
}

std::array<size_t, 3> Memory::region() const {
  std::array<size_t, 3> sizes{1, 1, 1};
  std::ranges::copy(argument_.image->size, sizes.begin());
  return sizes;
}

void Memory::populate() const {
  constexpr int populateWrite = 23; // MADV_POPULATE_WRITE, which older C libraries do not name.
  std::string step = "allocate " + argument_.name;
  auto* start =
      static_cast<char*>(checked(step, OPENCL(clEnqueueMapBuffer), device_.queue, handle(), CL_TRUE,
                                 CL_MAP_READ, 0, argument_.size, 0, nullptr, nullptr));
  size_t inPage = reinterpret_cast<uintptr_t>(start) % ::getpagesize();
  ::madvise(start - inPage, inPage + argument_.size, populateWrite);
  timed(step, OPENCL(clEnqueueUnmapMemObject), device_.queue, handle(), start);
}

uint64_t Memory::fill(const Bytes& data, bool again) const {
  std::string step = "fill " + argument_.name;

  if (argument_.image)
    return timed(step, OPENCL(clEnqueueWriteImage), device_.queue, handle(), CL_FALSE, corner,
                 region().data(), 0, 0, data.span.data());
  auto write = [&](const void* bytes, size_t offset, size_t size) {
    return timed(step, OPENCL(clEnqueueWriteBuffer), device_.queue, handle(), CL_FALSE, offset,
                 size, bytes);
  };
  if (argument_.data)
    return write(data.span.data(), 0, argument_.size);
  // PoCL fills a pattern at a time.
  std::string pattern = argument_.bytes;
  while (device_.isCpu && pattern.size() < 128 && argument_.size % (2 * pattern.size()) == 0)
    pattern += pattern;
  // A GPU's own fill evicts the other buffers from its cache, which slows the next launch.
  bool sparesCache = again && !device_.isCpu && argument_.size <= 256 << 20;
  if (device_.modern && !sparesCache)
    return timed(step, OPENCL(clEnqueueFillBuffer), device_.queue, handle(), pattern.data(),
                 pattern.size(), 0, argument_.size);

  std::string chunk = pattern;
  while (chunk.size() < std::min<uint64_t>(argument_.size, 1 << 20))
    chunk += chunk;
  uint64_t time = 0;
  for (uint64_t done = 0; done < argument_.size; done += chunk.size())
    time += write(chunk.data(), done, std::min<uint64_t>(chunk.size(), argument_.size - done));
  return time;
}

uint64_t Memory::read(const std::function<void(std::span<const std::byte>)>& use) const {
  std::string step = "read " + argument_.name;
  uint64_t size = argument_.digest ? argument_.size : argument_.readBack;
  if (argument_.image) {
    Bytes pixels = Bytes::zeroed(argument_.size);
    uint64_t time = timed(step, OPENCL(clEnqueueReadImage), device_.queue, handle(), CL_FALSE,
                          corner, region().data(), 0, 0, pixels.span.data());
    use(pixels.span.first(size));
    return time;
  }
  // Where the device shares the host's memory, mapping makes no copy.
  cl_event event = nullptr;
  void* bytes = checked(step, OPENCL(clEnqueueMapBuffer), device_.queue, handle(), CL_TRUE,
                        CL_MAP_READ, 0, size, 0, nullptr, &event);
  Owned<cl_event> owner(event);
  use({static_cast<std::byte*>(bytes), size_t(size)});
  timed(step, OPENCL(clEnqueueUnmapMemObject), device_.queue, handle(), bytes);
  return elapsedNs(event);
}

} // namespace clscope
