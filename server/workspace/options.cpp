#include "server/workspace/options.h"

#include "protocol/failure.h"
#include "server/workspace/files.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include <iomanip>
#include <sstream>

namespace clscope {
namespace {

[[noreturn]] void refuse(std::string cause, std::string fix) {
  fail(Blame::input, "read the compile options", std::move(cause), std::move(fix));
}

bool isWord(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](unsigned char c) {
    return std::isalnum(c) || punctuation.contains(char(c));
  });
}

/// Drivers hand their options to a full Clang, so only what is known to be harmless passes.
bool isHarmless(std::string_view option) {
  bool known = option == "-w" || option == "-g" || option.starts_with("-cl-") ||
               option.starts_with("-W") || option.starts_with("-O");
  return known && isWord(option, "-_=+") && !option.contains("dump");
}

std::string standardNamed(const std::string& given) {
  static constexpr std::string_view standards[] = {"CL1.0", "CL1.1",    "CL1.2",    "CL2.0",
                                                   "CL3.0", "CLC++1.0", "CLC++2021"};
  std::string name = boost::to_upper_copy(given);
  if (!name.starts_with("CL"))
    name = "CL" + name;
  if (name == "CLC++")
    name += "1.0";
  if (!std::ranges::contains(standards, name))
    refuse(fmt::format("\"{}\" is not an OpenCL language version", given),
           fmt::format("Use one of: {}.", fmt::join(standards, ", ")));
  return name;
}

/// One entry may hold several options, as in the string that a host passes to clBuildProgram.
std::vector<std::string> splitOptions(const std::vector<std::string>& options) {
  std::vector<std::string> words;
  for (const std::string& entry : options) {
    std::istringstream stream(entry);
    for (std::string word; stream >> std::quoted(word);)
      if (!words.empty() && (words.back() == "-D" || words.back() == "-I"))
        words.back() += word;
      else
        words.push_back(word);
  }
  return words;
}

} // namespace

CompileOptions normalized(CompileOptions given, const std::string& base) {
  for (const std::string& option : splitOptions(std::exchange(given.options, {}))) {
    size_t equals = option.find('=');
    if (option.starts_with("-D"))
      given.defines.try_emplace(option.substr(2, equals - 2),
                                equals == option.npos ? "1" : option.substr(equals + 1));
    else if (option.starts_with("-I"))
      given.includes.push_back(option.substr(2));
    else if (option.starts_with("-cl-std="))
      given.std = given.std.value_or(option.substr(equals + 1));
    else if (isHarmless(option))
      given.options.push_back(option);
    else
      refuse(fmt::format("the option \"{}\" is not allowed", option),
             "Use only -D, -I, -cl-*, -W*, -w, -O* and -g. Others could load code or write files.");
  }
  for (const auto& [name, value] : given.defines)
    if (!isWord(name, "_(), .") || std::isdigit(name[0]) ||
        value.find_first_of("\r\n") != value.npos || value.ends_with('\\'))
      refuse(fmt::format("\"{}={}\" does not define a macro", name, value.c_str()),
             "Write -D NAME or -D NAME=VALUE, on one line.");
  if (given.std)
    given.std = standardNamed(*given.std);
  for (auto* paths : {&given.includes, &given.preludes})
    for (std::string& path : *paths)
      path = absolutePath(path, base);
  return given;
}

void merge(CompileOptions& options, const CompileOptions& overrides) {
  for (const auto& [name, value] : overrides.defines)
    options.defines[name] = value;
  if (overrides.std)
    options.std = overrides.std;
  auto addNew = [](std::vector<std::string>& list, const std::vector<std::string>& more) {
    for (const std::string& item : more)
      if (!std::ranges::contains(list, item))
        list.push_back(item);
  };
  addNew(options.includes, std::exchange(options.includes, overrides.includes));
  addNew(options.preludes, overrides.preludes);
  addNew(options.options, overrides.options);
}

} // namespace clscope
