#include "protocol/messages/build.h"
#include "server/cli/subcommand.h"

namespace clscope {
namespace {

void printBuild(const BuildResult& result, Terminal& terminal) {
  for (const BuiltProgram& program : result.programs) {
    terminal.write(formatPath(program.file), Terminal::Style::bold);
    terminal.line(fmt::format(" {} for {} in {}", program.succeeded ? "built" : "failed to build",
                              result.device.name, formatDuration(program.buildNs)));
    std::vector<Terminal::Row> rows;
    for (const BuiltKernel& kernel : program.kernels)
      rows.push_back({kernel.name, std::to_string(kernel.maxWorkGroupSize),
                      std::to_string(kernel.preferredMultiple),
                      formatBytes(kernel.localMemoryBytes),
                      formatBytes(kernel.privateMemoryBytes)});
    if (!rows.empty())
      terminal.table("lrrrr", {"kernel", "largest group", "best multiple", "local", "private"},
                     rows);
  }
}

const AddSubcommand
    build({"build", "Compile with a device's own driver", "clscope build -D TILE=32 matmul.cl",
           Flags{{"FILE", "/sources", Flag::list, "", "Source files or run files, each a program"},
                 {"--binary", "/binary", Flag::text, "FILE", "Save the device's binary"}} +
               compileFlags() + placementFlags(),
           typed(printBuild)});

} // namespace
} // namespace clscope
