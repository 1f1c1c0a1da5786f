// Not libpng's simplified interface, which changes samples for gamma and alpha.

#include "server/launch/array.h"
#include "server/launch/literal.h"

#include <png.h>

namespace clscope {
namespace {

[[noreturn]] void refuse(png_struct*, const char* message) {
  throw BadValue{std::string("it is not a usable PNG (") + message + ")",
                 "Save the picture again as a PNG."};
}

void ignoreWarning(png_struct*, const char*) {}

std::vector<png_byte*> rowsOf(const Array& pixels) {
  auto bytes = pixels.bytes.as<png_byte>();
  std::vector<png_byte*> rows(pixels.shape[0]);
  for (size_t y = 0; y < rows.size(); ++y)
    rows[y] = &bytes[y * (bytes.size() / rows.size())];
  return rows;
}

} // namespace

Array readPng(const Bytes& file, unsigned channels) {
  png_struct* png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, refuse, ignoreWarning);
  png_info* info = png_create_info_struct(png);
  std::shared_ptr<void> cleanUp(nullptr,
                                [&](void*) { png_destroy_read_struct(&png, &info, nullptr); });
  std::string_view unread = file.text();
  png_set_read_fn(png, &unread, [](png_struct* png, png_byte* to, size_t size) {
    auto& from = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (from.copy(reinterpret_cast<char*>(to), size) != size)
      png_error(png, "the file is cut short");
    from.remove_prefix(size);
  });
  png_set_user_limits(png, 1 << 15, 1 << 15);
  png_read_info(png, info);
  png_set_expand(png);
  png_set_swap(png);
  png_set_interlace_handling(png);
  if (channels == 1)
    png_set_rgb_to_gray(png, PNG_ERROR_ACTION_NONE, -1, -1);
  if (channels >= 3)
    png_set_gray_to_rgb(png);
  if (channels == 4)
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
  else if (channels != 0)
    png_set_strip_alpha(png);
  png_read_update_info(png, info);

  uint64_t height = png_get_image_height(png, info);
  Array pixels{png_get_bit_depth(png, info) == 16 ? Scalar::uint16 : Scalar::uint8,
               {height, png_get_image_width(png, info), png_get_channels(png, info)},
               Bytes::zeroed(height * png_get_rowbytes(png, info))};
  png_read_image(png, rowsOf(pixels).data());
  return pixels;
}

std::string encodePng(const Array& pixels) {
  png_struct* png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, refuse, ignoreWarning);
  png_info* info = png_create_info_struct(png);
  std::shared_ptr<void> cleanUp(nullptr, [&](void*) { png_destroy_write_struct(&png, &info); });
  std::string file;
  auto append = [](png_struct* png, png_byte* from, size_t size) {
    static_cast<std::string*>(png_get_io_ptr(png))->append(from, from + size);
  };
  png_set_write_fn(png, &file, append, [](png_struct*) {});
  static constexpr int colours[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                    PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
  png_set_IHDR(png, info, pixels.shape[1], pixels.shape[0], 8 * sizeOf(*pixels.scalar),
               colours[pixels.shape[2] - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
               PNG_FILTER_TYPE_DEFAULT);
  png_set_compression_level(png, 2);
  auto rows = rowsOf(pixels);
  png_set_rows(png, info, rows.data());
  png_write_png(png, info, PNG_TRANSFORM_SWAP_ENDIAN, nullptr);
  return file;
}

} // namespace clscope
