#include "server/launch/outputs.h"

#include "server/launch/compare.h"
#include "server/launch/export.h"
#include "server/workspace/files.h"

#include <fmt/format.h>

namespace clscope {
namespace {

constexpr uint64_t previewed = 32;

struct ExpectedValue {
  Json data;
  std::optional<Tolerance> tolerance;
};
CLSCOPE_FIELDS(ExpectedValue, data, tolerance)

Finding wrongOutput(const Signature& kernel, const std::string& name,
                    const Comparison& comparison) {
  const Mismatch& first = comparison.firstMismatches.front();
  return {kernel, "wrong-output", Severity::error,
          fmt::format("{} of the {} values of {} are wrong: {}[{}]{} is {}, but should be {}",
                      comparison.mismatched, comparison.compared, name, name, first.index,
                      first.component, first.actual, first.expected)};
}

} // namespace

Outputs::Outputs(const Launch& launch, const Signature& kernel, std::vector<Argument>& arguments)
    : launch_(launch), kernel_(kernel) {
  for (Argument& argument : arguments) {
    if (!argument.isMemory() || !argument.restore)
      continue;
    bool pictured = launch.pictures == true && argument.size <= 256 << 20 &&
                    pictureShapeOf(argument, launch.global);
    argument.readBack =
        pictured ? argument.size : std::min(argument.count(), previewed) * argument.type.size;
  }
  auto readWhole = [&](const char* what, const std::string& name, const auto& check) {
    size_t index = parameterNamed(kernel, name);
    Argument& argument = arguments[index];
    forArgument(what, kernel.parameters[index], [&] {
      if (!argument.isMemory() || argument.size == 0)
        throw BadValue{"it holds nothing after a launch", "Name a __global buffer or an image."};
      check(argument);
    });
    argument.readBack = argument.size;
    argument.restore = true;
  };
  for (const auto& [name, path] : launch.save)
    readWhole("output", name, [&](const Argument& argument) {
      requireWritable(path);
      if (hasExtension(path, ".png") && !pictureShapeOf(argument, launch.global))
        throw BadValue{"a PNG needs a width and a height",
                       "Give the argument as WIDTHxHEIGHT:FILL, or save it as .npy."};
    });
  for (const auto& [name, value] : launch.expect)
    readWhole("expected output", name, [&](const Argument& argument) {
      expectations_[name] = expectationOf(structured(value), argument);
    });
}

Outputs::Expectation Outputs::expectationOf(const Json& given, const Argument& argument) const {
  auto expected = given.is_object() ? decode<ExpectedValue>(given, "the expected " + argument.name)
                                    : ExpectedValue{given};
  DataOptions options{.seed = fmt::format("{} {}", argument.name, launch_.seed.value_or(0)),
                      .convert = true};
  if (!expected.data.is_array())
    options.count = argument.count();
  Data data = dataOf(expected.data, argument.type, options);
  if (data.count != argument.count())
    throw BadValue{
        fmt::format("{} elements are expected, but it has {}", data.count, argument.count()),
        "Give one for each."};
  return {data, expected.tolerance ? expected.tolerance : launch_.tolerance};
}

std::vector<Output> Outputs::deliver(const std::vector<Argument>& arguments,
                                     std::vector<Bytes> contents,
                                     std::vector<Finding>& findings) const {
  std::vector<Output> outputs;
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Argument& argument = arguments[index];
    Bytes bytes = std::move(contents[index]);
    if (bytes.span.empty())
      continue;
    Output& output = outputs.emplace_back(argument.name, argument.type.name, argument.count());
    for (uint64_t i = 0; i < std::min(output.count, previewed); ++i)
      output.preview.push_back(formatValue(argument.type, &bytes.span[i * argument.type.size]));

    auto shape = launch_.pictures == true && bytes.span.size() == argument.size
                     ? pictureShapeOf(argument, launch_.global)
                     : std::nullopt;
    std::vector<bool> wrong(shape ? output.count : 0);
    if (auto found = expectations_.find(argument.name); found != expectations_.end()) {
      output.comparison = compareData(argument.type, bytes, found->second.data.load(),
                                      found->second.tolerance, [&](uint64_t element) {
                                        if (shape)
                                          wrong[element] = true;
                                      });
      if (output.comparison->mismatched)
        findings.push_back(wrongOutput(kernel_, argument.name, *output.comparison));
    }
    if (shape)
      output.picture = thumbnailOf(argument, bytes, *shape, wrong);
    if (auto found = launch_.save.find(argument.name); found != launch_.save.end()) {
      saveArgument(argument, bytes, found->second, launch_.global);
      output.savedTo = found->second;
    }
  }
  return outputs;
}

} // namespace clscope
