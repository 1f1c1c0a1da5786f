#include "server/cli/subcommand.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <ranges>

namespace clscope {
namespace {

[[noreturn]] void refuse(const Flag& flag, const std::string& value, const std::string& problem) {
  std::string name = flag.firstName();
  fail(Blame::input, "read the command line", fmt::format("{} \"{}\" {}", name, value, problem),
       fmt::format("Write {} {}.", name, flag.valueName));
}

Json parseSizes(const Flag& flag, const std::string& value) {
  Json sizes;
  for (const char *next = value.data(), *end = next + value.size();; ++next) {
    uint64_t size = 0;
    while (*next == ' ')
      ++next;
    auto parsed = std::from_chars(next, end, size);
    next = parsed.ptr;
    if (parsed.ec != std::errc() || (next != end && *next != ',' && *next != 'x'))
      refuse(flag, value, "is not a list of whole numbers");
    sizes.push_back(size);
    if (next == end)
      return sizes;
  }
}

} // namespace

std::vector<std::string> Flag::dashedNames() const {
  std::vector<std::string> found;
  if (!isPositional())
    for (auto name : std::views::split(names, ','))
      found.emplace_back(name.begin(), name.end());
  return found;
}

std::map<std::string, Subcommand>& subcommands() {
  static std::map<std::string, Subcommand> all;
  return all;
}

Flags operator+(Flags first, const Flags& second) {
  first.append_range(second);
  return first;
}

Flags compileFlags() {
  return {{"-D", "/defines", Flag::macros, "NAME[=VALUE]", "Define a macro"},
          {"-I", "/includes", Flag::list, "FOLDER", "Search a folder for headers"},
          {"--std", "/std", Flag::text, "VERSION", "CL1.0 to CL3.0, CLC++1.0 or CLC++2021"},
          {"--prelude", "/preludes", Flag::list, "FILE", "Read a file before the source"},
          {"--option", "/options", Flag::list, "OPTION", "As in --option=-cl-fast-relaxed-math"}};
}

Flags placementFlags() {
  return {{"--device", "/device", Flag::text, "DEVICE", "An index, cpu, gpu, or part of a name"},
          {"--target", "/target", Flag::text, "TARGET", "The machine that has the device"},
          {"--timeout", "/timeout", Flag::number, "SECONDS", "Stop work that takes longer"}};
}

Flags launchFactFlags() {
  return {{"--kernel", "/kernel", Flag::text, "NAME", "Not needed if the file has only one"},
          {"--global", "/global", Flag::sizes, "X[,Y[,Z]]", "Work-items in each dimension"},
          {"--local", "/local", Flag::sizes, "X[,Y[,Z]]", "The size of a work-group"},
          {"--offset", "/offset", Flag::sizes, "X[,Y[,Z]]", "The first global ID"},
          {"--arg", "/args", Flag::pairs, "NAME=VALUE",
           "A number, a list, @FILE, or COUNT[:random|zeros|range|NUMBER]"}};
}

Flags launchFlags() {
  return Flags{{"FILE", "/source", Flag::text, "", "A source file, or a NAME.clrun.json"}} +
         launchFactFlags() +
         Flags{{"--save", "/save", Flag::pairs, "NAME=FILE", "Write an output: .npy, .png or raw"},
               {"--expect", "/expect", Flag::pairs, "NAME=FILE", "Check an output"},
               {"--atol", "/tolerance/absolute", Flag::number, "NUMBER", "Absolute tolerance"},
               {"--rtol", "/tolerance/relative", Flag::number, "NUMBER", "Relative tolerance"},
               {"--ulp", "/tolerance/ulp", Flag::number, "NUMBER", "Tolerance in last places"},
               {"--repeat", "/repeat", Flag::number, "COUNT", "Time exactly this many launches"},
               {"--budget", "/budget", Flag::number, "SECONDS", "Time to spend on repeating"},
               {"--seed", "/seed", Flag::number, "NUMBER", "Seeds the random fills"},
               {"--binary", "/binary", Flag::text, "FILE",
                "Load this build of the source, such as an .aocx"},
               {"--save-launch", "/saveLaunch", Flag::text, "NAME.clrun.json",
                "Write the launch as a run file"}} +
         compileFlags() + placementFlags();
}

void applyFlag(const Flag& flag, const std::vector<std::string>& values, Json& params) {
  for (const std::string& value : values) {
    Json& field = params[Json::json_pointer(flag.field)];
    switch (flag.kind) {
    case Flag::text:
      field = value;
      break;
    case Flag::number: {
      char* end = nullptr;
      double number = std::strtod(value.c_str(), &end);
      if (value.empty() || *end != '\0' || !std::isfinite(number))
        refuse(flag, value, "is not a number");
      field = number;
      break;
    }
    case Flag::toggle:
      field = true;
      break;
    case Flag::sizes:
      field = parseSizes(flag, value);
      break;
    case Flag::list:
      field.push_back(value);
      break;
    case Flag::pairs:
    case Flag::macros: {
      size_t equals = value.find('=');
      if (flag.kind == Flag::pairs && equals == value.npos)
        refuse(flag, value, "has no \"=\"");
      if (flag.kind == Flag::pairs && field.contains(value.substr(0, equals)))
        refuse(flag, value, "repeats a name");
      field[value.substr(0, equals)] = equals == value.npos ? "1" : value.substr(equals + 1);
    }
    }
  }
}

} // namespace clscope
