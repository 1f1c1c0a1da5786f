#include "server/launch/arguments.h"

#include "server/launch/images.h"

#include <fmt/format.h>

#include <bit>

namespace clscope {
namespace {

struct BufferValue {
  std::optional<uint64_t> count;
  Json data = "zeros";
  std::optional<std::string> alias;
  uint64_t offset = 0;
};
CLSCOPE_FIELDS(BufferValue, count, data, alias, offset)

BufferValue bufferValueOf(const Json& value, const std::string& name) {
  if (!value.is_object())
    return {.data = value};
  auto buffer = decode<BufferValue>(value, "the argument " + name);
  if (std::vector<uint64_t> unused; buffer.count)
    parseCount(std::to_string(*buffer.count), unused);
  return buffer;
}

void attach(const Data& data, Argument& argument) {
  if (__builtin_mul_overflow(data.count, argument.type.size, &argument.size))
    throw BadValue{"its size overflows", "Use a smaller count."};
  argument.shape = data.shape;
  argument.load = data.load;
  bool isZeros = !data.element.empty() && data.element.find_first_not_of('\0') == data.element.npos;
  bool deviceCanFill = std::has_single_bit(data.element.size()) && data.element.size() <= 128;
  if (argument.image || !(isZeros || deviceCanFill))
    argument.data = data.identity;
  else
    argument.bytes = isZeros ? std::string(1, '\0') : data.element;
}

std::vector<Padding> paddingOf(const ValueType& type) {
  std::vector<Padding> padding;
  uint64_t end = 0;
  auto reach = [&](uint64_t offset) {
    if (offset > end)
      padding.push_back({end, offset - end, type.size});
  };
  for (const Field& field : type.fields) {
    reach(field.offset);
    end = field.offset + field.count * sizeOf(field.scalar);
  }
  reach(type.size);
  return padding;
}

void bindBuffer(const Json& value, const std::string& seed, Argument& argument) {
  argument.padding = paddingOf(argument.type);
  if (value.is_null() || value == "null" || value == "NULL")
    return;
  BufferValue buffer = bufferValueOf(value, argument.name);
  if (buffer.alias)
    return;
  Data data = dataOf(buffer.data, argument.type, {buffer.count, seed});
  if (buffer.count && data.count != *buffer.count)
    throw BadValue{fmt::format("the data has {} elements, not {}", data.count, *buffer.count),
                   "Correct the count, or leave it out."};
  attach(data, argument);
}

void resolveAlias(const Signature& kernel, const BufferValue& buffer, size_t index,
                  std::vector<Argument>& arguments) {
  size_t parentIndex = parameterNamed(kernel, *buffer.alias);
  Argument &argument = arguments[index], &parent = arguments[parentIndex];
  if (parentIndex >= index || !parent.isMemory() || parent.image || parent.alias)
    throw BadValue{fmt::format("{} is not an earlier buffer with data of its own", parent.name),
                   "Give the data to the first of the arguments, and make the others its aliases."};
  uint64_t room = parent.size - std::min(parent.size, buffer.offset);
  if (room < argument.type.size || buffer.count.value_or(0) > room / argument.type.size)
    throw BadValue{fmt::format("it reaches beyond the {} bytes of {}", parent.size, parent.name),
                   "The offset is in bytes, and the count is in elements."};
  argument.size = buffer.count.value_or(room / argument.type.size) * argument.type.size;
  argument.alias = {uint32_t(parentIndex), buffer.offset};
  parent.restore |= argument.restore;
}

} // namespace

size_t parameterNamed(const Signature& kernel, const std::string& name) {
  std::vector<std::string> names;
  for (const Parameter& parameter : kernel.parameters)
    if (names.emplace_back(parameter.name) == name)
      return names.size() - 1;
  fail(Blame::input, "read the launch", fmt::format("{} has no argument \"{}\"", kernel.name, name),
       fmt::format("Its arguments are: {}.", fmt::join(names, ", ")));
}

Argument bindArgument(const Parameter& parameter, const Launch& launch) {
  return forArgument("argument", parameter, [&] {
    Argument argument{{{parameter.name, parameter.kind}}, parameter.type};
    argument.restore = parameter.writable;
    const Json& given = launch.args.at(parameter.name);
    std::string seed = fmt::format("{} {}", parameter.name, launch.seed.value_or(0));
    if (parameter.kind == ParameterKind::value) {
      Json value = structured(given);
      bool inFile = value.is_string() && value.get_ref<std::string&>().starts_with('@');
      argument.bytes =
          inFile ? dataOf(value, parameter.type).load().text() : valueOf(value, parameter.type);
      if (argument.bytes.size() != parameter.type.size)
        throw BadValue{"the file holds more than one value", "This argument is not a pointer."};
    } else if (parameter.kind == ParameterKind::local) {
      std::vector<uint64_t> unused;
      argument.size =
          parameter.type.size *
          parseCount(given.is_string() ? given.get<std::string>() : dumpJson(given), unused);
    } else if (parameter.kind == ParameterKind::sampler) {
      argument.sampler = samplerOf(given);
    } else if (parameter.kind == ParameterKind::image) {
      Image image = imageOf(structured(given), parameter, seed);
      argument.image = image.spec;
      argument.type = image.pixel;
      attach(image.data, argument);
    } else if (parameter.kind == ParameterKind::unsupported) {
      throw BadValue{
          "arguments of this type cannot be passed",
          "Pipes, device queues, and depth and multi-sample images need a host program."};
    } else {
      bindBuffer(structured(given), seed, argument);
    }
    return argument;
  });
}

std::vector<Argument> bindArguments(const Signature& kernel, const Launch& launch,
                                    std::map<std::string, Argument> known) {
  std::vector<Argument> arguments;
  for (const Parameter& parameter : kernel.parameters)
    arguments.push_back(known.contains(parameter.name) ? std::move(known[parameter.name])
                                                       : bindArgument(parameter, launch));
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!arguments[i].isMemory() || arguments[i].size != 0)
      continue;
    Json value = structured(launch.args.at(arguments[i].name));
    if (BufferValue buffer = bufferValueOf(value, arguments[i].name); buffer.alias)
      forArgument("argument", kernel.parameters[i],
                  [&] { resolveAlias(kernel, buffer, i, arguments); });
  }
  return arguments;
}

} // namespace clscope
