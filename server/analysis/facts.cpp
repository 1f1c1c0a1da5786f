#include "server/analysis/facts.h"

#include "server/launch/limits.h"
#include "server/workspace/run_file.h"

#include <filesystem>

namespace clscope {
namespace {

/// Data up to this size is sent whole.
constexpr uint64_t largestListing = 4096;

/// The fill as it was written, or nothing for a bare count, a list or a file.
std::string fillOf(const Json& value) {
  if (value.is_object())
    return value.contains("data") && value["data"].is_string()
               ? fillOf(":" + value["data"].get<std::string>())
               : "";
  std::string text = value.is_string() ? value.get<std::string>() : "";
  return !text.contains(':') || text.contains('@') ? "" : text.substr(text.rfind(':') + 1);
}

bool givesContents(const Json& value) {
  if (value.is_object())
    return value.contains("data");
  return value.is_array() ||
         (value.is_string() && value.get<std::string>().find_first_of(":@") != std::string::npos);
}

ArgumentFact factOf(const Argument& argument, const Json& given, const Signature& kernel) {
  if (argument.kind == ParameterKind::value)
    return {.contents = Contents::listed, .data = {argument.bytes.begin(), argument.bytes.end()}};
  if (argument.image) {
    const auto& sides = argument.image->size;
    const auto* bytes = reinterpret_cast<const uint8_t*>(sides.data());
    return {.data = {bytes, bytes + sides.size() * sizeof(uint64_t)}};
  }
  if (given.is_object() && given.contains("alias"))
    return {.alias = uint32_t(parameterNamed(kernel, given["alias"])),
            .offset = given.value("offset", uint64_t(0))};
  ArgumentFact fact{argument.size};
  if (argument.kind == ParameterKind::local || argument.size == 0 || !givesContents(given))
    return fact;
  std::string fill = fillOf(given);
  fact.contents = fill == "range"    ? Contents::range
                  : fill == "random" ? Contents::random
                                     : Contents::listed;
  if (fact.contents != Contents::listed)
    return fact;
  if (!argument.data) {
    // A pattern's size is a power of two, and the widest scalar must fit in it.
    while (fact.data.size() < 8)
      fact.data.append_range(argument.bytes);
  } else if (argument.size <= largestListing) {
    Bytes bytes = argument.load();
    fact.data.append_range(bytes.text());
  } else {
    fact.contents = Contents::hidden;
  }
  return fact;
}

} // namespace

const Signature& kernelOf(const Launch& launch, const std::vector<Signature>& kernels) {
  std::vector<std::string> names;
  for (const Signature& kernel : kernels)
    if (names.emplace_back(kernel.name) == launch.kernel || (!launch.kernel && kernels.size() == 1))
      return kernel;
  fail(Blame::input, "choose the kernel",
       launch.kernel
           ? fmt::format("{} has no kernel \"{}\"", launch.source, *launch.kernel)
           : fmt::format("the launch does not say which kernel of {} it is for", launch.source),
       names.empty() ? "The file defines no kernel."
                     : fmt::format("Name one of: {}.", fmt::join(names, ", ")));
}

LaunchFacts factsOf(const Launch& launch, const std::vector<Signature>& kernels) {
  checkRanges(launch);
  if (launch.offset.size() > 3 ||
      std::ranges::any_of(launch.offset, [](uint64_t first) { return first > 1ULL << 48; }))
    fail(Blame::input, "check the launch",
         fmt::format("the offset {} is not possible", fmt::join(launch.offset, ",")),
         "Give one to three offsets, each at most 2^48.");
  if (!launch.global.empty() && !launch.local.empty() &&
      launch.global.size() != launch.local.size())
    fail(Blame::input, "check the launch",
         "the local and global sizes differ in their number of dimensions",
         "Give as many numbers for each.");
  LaunchFacts facts{launch.kernel.value_or(""), launch.global, launch.local, launch.offset};
  if (launch.args.empty())
    return facts;
  const Signature& kernel = kernelOf(launch, kernels);
  for (const auto& [name, value] : launch.args) {
    const Parameter& parameter = kernel.parameters[parameterNamed(kernel, name)];
    if (parameter.kind > ParameterKind::image || (parameter.image && !parameter.writable))
      continue;
    Argument argument = bindArgument(parameter, launch);
    ArgumentFact fact = forArgument("argument", parameter,
                                    [&] { return factOf(argument, structured(value), kernel); });
    if (fact.alias && (*fact.alias >= parameterNamed(kernel, name) ||
                       kernel.parameters[*fact.alias].kind == ParameterKind::value ||
                       kernel.parameters[*fact.alias].kind >= ParameterKind::local))
      fail(Blame::input, "read the argument " + name,
           name + " is an alias of what is not an earlier buffer",
           "Give the data to the first of the arguments, and make the others its aliases.");
    facts.arguments[name] = std::move(fact);
  }
  return facts;
}

std::map<std::string, Launch> launchesBeside(const Context& context, const std::string& source) {
  namespace fs = std::filesystem;
  std::map<std::string, Launch> launches;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(fs::path(source).parent_path(), unreadable)) {
    if (!isRunFile(entry.path().native()))
      continue;
    try {
      Launch launch = resolveLaunch(context, {{}, {}, entry.path()});
      if (fs::equivalent(launch.source, source, unreadable))
        launches[entry.path()] = std::move(launch);
    } catch (const Error&) {
      // There is no telling which source a broken run file is for. Running it says what is wrong.
      continue;
    }
  }
  return launches;
}

} // namespace clscope
