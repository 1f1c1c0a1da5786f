// The forms of the notes are listed in server/tracer/capture.cpp.

#include "server/trace/capture_arguments.h"

#include "server/launch/images.h"
#include "server/launch/scalars.h"
#include "server/workspace/files.h"

#include <CL/cl.h>
#include <boost/algorithm/hex.hpp>
#include <fmt/format.h>

#include <cmath>
#include <filesystem>

namespace clscope::trace {
namespace {

namespace fs = std::filesystem;

/// A buffer or an image, as a stretch of its allocation.
struct Memory {
  const Parameter* parameter;
  std::string allocation;
  uint64_t offset, size;
  std::string file;

  uint64_t end() const { return offset + size; }
};

/// OpenCL numbers these consecutively.
std::string nameAt(std::initializer_list<const char*> names, uint64_t first,
                   const std::string& field) {
  uint64_t position = numberIn(field) - first;
  return position < names.size() ? names.begin()[position] : field;
}

Json imageWithoutData(const Fields& note, ImageKind kind) {
  std::vector<uint64_t> size{numberIn(note[8]), numberIn(note[9]), numberIn(note[10])};
  size.resize(rankOf(kind));
  return {{"size", size},
          {"order", nameAt({"R",    "A",     "RG",    "RA",        "RGB",
                            "RGBA", "BGRA",  "ARGB",  "INTENSITY", "LUMINANCE",
                            "Rx",   "RGx",   "RGBx",  "DEPTH",     "DEPTH_STENCIL",
                            "sRGB", "sRGBx", "sRGBA", "sBGRA",     "ABGR"},
                           CL_R, note[6])},
          {"type", nameAt({"SNORM_INT8", "SNORM_INT16", "UNORM_INT8", "UNORM_INT16",
                           "UNORM_SHORT_565", "UNORM_SHORT_555", "UNORM_INT_101010", "SIGNED_INT8",
                           "SIGNED_INT16", "SIGNED_INT32", "UNSIGNED_INT8", "UNSIGNED_INT16",
                           "UNSIGNED_INT32", "HALF_FLOAT", "FLOAT"},
                          CL_SNORM_INT8, note[7])}};
}

std::string samplerText(const Fields& note) {
  return fmt::format("{},{}{}",
                     nameAt({"none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"},
                            CL_ADDRESS_NONE, note[2]),
                     nameAt({"nearest", "linear"}, CL_FILTER_NEAREST, note[3]),
                     note[1] == "0" ? "" : ",normalized");
}

/// Null if JSON cannot hold the value exactly.
Json numbersOf(const std::string& bytes, const ValueType& type) {
  if (!isPlain(type))
    return {};
  const Field& field = type.fields[0];
  Json numbers;
  for (uint64_t i = 0; i < field.count; ++i) {
    long double number = loadNumber(
        field.scalar, reinterpret_cast<const std::byte*>(&bytes[i * sizeOf(field.scalar)]));
    if (!std::isfinite(number))
      return {};
    numbers.push_back(isFloat(field.scalar) ? Json(double(number))
                      : number < 0          ? Json(int64_t(number))
                                            : Json(uint64_t(number)));
  }
  return field.count == 1 ? numbers[0] : numbers;
}

class ArgumentWriter {
public:
  ArgumentWriter(fs::path log, bool hasOutputs, fs::path folder, Launch& launch)
      : log_(std::move(log)), folder_(std::move(folder)), hasOutputs_(hasOutputs), launch_(launch) {
  }

  void add(const Parameter& parameter, const Fields& note) {
    const std::string& form = note[0];
    Json& value = launch_.args[parameter.name];
    bool isPointer =
        parameter.kind == ParameterKind::global || parameter.kind == ParameterKind::constant;
    std::string bytes = form == "value" ? boost::algorithm::unhex(note[1]) : "";
    if (form == "refused" || parameter.kind == ParameterKind::unsupported) {
      refuse(parameter,
             "is " + (form == "refused" ? note[1] : "of a type that run files cannot give"));
    } else if (parameter.kind == ParameterKind::value && bytes.size() == parameter.type.size) {
      value = numbersOf(bytes, parameter.type);
      if (value.is_null())
        value = save(parameter.name + ".bin", bytes);
    } else if (parameter.kind == ParameterKind::local && form == "local") {
      value = (numberIn(note[1]) + parameter.type.size - 1) / parameter.type.size;
    } else if (parameter.kind == ParameterKind::sampler && form == "sampler") {
      value = samplerText(note);
    } else if ((parameter.image && form == "image") || (isPointer && form == "buffer")) {
      memories_.push_back({&parameter, note[1], numberIn(note[2]), numberIn(note[3]),
                           fs::path(note[4]).filename()});
      if (parameter.image)
        value = imageWithoutData(note, *parameter.image);
    } else if (isPointer && bytes.find_first_not_of('\0') == bytes.npos &&
               (form == "local" || form == "value")) {
      value = "null";
    } else {
      refuse(parameter, parameter.kind == ParameterKind::value
                            ? "has another size in Clang than the application gave it"
                            : "is an object that was released, or that an extension made");
    }
  }

  /// Arguments that overlap must do so again, if the kernel can write through any of them.
  void finish() {
    while (!memories_.empty()) {
      std::vector<Memory> group{memories_.front()};
      memories_.erase(memories_.begin());
      for (size_t i = 0; i < group.size(); ++i)
        std::erase_if(memories_, [&, member = group[i]](const Memory& other) {
          bool overlaps = other.allocation == member.allocation && other.offset < member.end() &&
                          member.offset < other.end();
          if (overlaps)
            group.push_back(other);
          return overlaps;
        });
      writeGroup(group);
    }
  }

private:
  [[noreturn]] static void refuse(const Parameter& parameter, const std::string& problem) {
    refuseCapture(fmt::format("the argument {} {}", parameter.name, problem));
  }

  static bool anyWritable(const std::vector<Memory>& group) {
    return std::ranges::any_of(group,
                               [](const Memory& memory) { return memory.parameter->writable; });
  }

  std::string save(const std::string& name, std::string_view bytes) const {
    writeAtomically(folder_ / name, {bytes});
    return "@" + (folder_ / name).string();
  }

  /// The first member's contents, lengthened to hold the others', in whole elements.
  std::string saveContents(const std::vector<Memory>& group, const char* suffix,
                           const char* extension) const {
    const Memory& first = group[0];
    uint64_t size = std::ranges::max(group, {}, &Memory::end).end() - first.offset;
    uint64_t element = first.parameter->image ? 1 : first.parameter->type.size;
    Bytes bytes = Bytes::zeroed((size + element - 1) / element * element);
    for (const Memory& member : group)
      mapFile(log_ / (member.file + suffix))
          .text()
          .copy(&bytes.as<char>()[member.offset - first.offset], member.size);
    return save(first.parameter->name + extension, bytes.text());
  }

  void writeGroup(const std::vector<Memory>& group) {
    const Memory& first = group[0];
    const std::string& name = first.parameter->name;
    auto obstacle = std::ranges::find_if(group.begin() + 1, group.end(), [&](const Memory& other) {
      return other.offset < first.offset || other.parameter->image || first.parameter->image;
    });
    if (obstacle != group.end()) {
      if (anyWritable(group))
        refuse(*obstacle->parameter,
               fmt::format("shares memory with {} in a way that run files cannot give: an alias "
                           "must be a buffer, and start no earlier than the argument before it",
                           name));
      for (const Memory& member : group)
        writeGroup({member});
      return;
    }
    (first.parameter->image ? launch_.args[name]["data"] : launch_.args[name]) =
        saveContents(group, ".in", ".bin");
    if (hasOutputs_ && anyWritable(group)) {
      launch_.expect[name] = saveContents(group, ".out", ".expected.bin");
      launch_.tolerance = {.absolute = 0};
    }
    for (const Memory& alias : std::span(group).subspan(1))
      launch_.args[alias.parameter->name] = {{"alias", name},
                                             {"offset", alias.offset - first.offset},
                                             {"count", alias.size / alias.parameter->type.size}};
  }

  fs::path log_, folder_;
  bool hasOutputs_;
  Launch& launch_;
  std::vector<Memory> memories_;
};

} // namespace

void writeArguments(const std::string& log, const CaptureNotes& notes, const Signature& kernel,
                    const std::string& folder, Launch& launch) {
  ArgumentWriter writer(log, notes.hasOutputs, folder, launch);
  for (uint32_t position = 0; const Parameter& parameter : kernel.parameters) {
    auto note = notes.arguments.find(position++);
    if (note == notes.arguments.end())
      refuseCapture(
          fmt::format("the argument {} was not set, or only through an extension", parameter.name));
    writer.add(parameter, note->second);
  }
  writer.finish();
}

} // namespace clscope::trace
