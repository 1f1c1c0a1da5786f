#include "server/targets/dialect.h"

#include <fmt/format.h>

#include <sstream>

namespace clscope {

Dialect dialectOf(const Device& device) {
  Dialect dialect{device.addressBits, device.extensions};
  // The specification fixes the form: "OpenCL 1.2 ...".
  if (const std::string& version = device.version; version.size() >= 10)
    dialect.macros["__OPENCL_VERSION__"] = std::string{version[7], version[9], '0'};
  dialect.macros["__IMAGE_SUPPORT__"] = device.images ? std::optional("1") : std::nullopt;
  return dialect;
}

void askMacros(Session& session, const CompileOptions& options,
               const std::vector<std::string>& names, Dialect& dialect) {
  std::string text = "#define QUOTE(x) #x\n#define SPELL(x) QUOTE((x))\n__constant char text[] =\n";
  for (const std::string& name : names)
    text += fmt::format("#ifdef {0}\nSPELL({0})\n#endif\n\"\\n\"\n", name);
  uint64_t size = 1024 * names.size();
  text += fmt::format(";\n__kernel void macros(__global char* out) {{\n"
                      "  for (int i = 0; i < {} && text[i]; ++i) out[i] = text[i];\n}}\n",
                      size);
  BoundArgument out{{"out", ParameterKind::global, size, std::string(1, '\0')}};
  out.readBack = size;
  Launched launched =
      session.launch({{{1}, {1}}, std::make_shared<ProgramText>(text, options), "macros", {out}});

  std::istringstream lines(std::string(launched.outputs[0].text()));
  for (const std::string& name : names) {
    std::string line;
    std::getline(lines, line);
    dialect.macros[name] =
        line.starts_with('(') ? std::optional(line.substr(1, line.size() - 2)) : std::nullopt;
  }
}

} // namespace clscope
