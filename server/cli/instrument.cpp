#include "protocol/messages/rewriting.h"
#include "server/cli/subcommand.h"

namespace clscope {
namespace {

void printRewriting(const RewritingResult& result, Terminal& terminal) {
  if (!result.savedTo)
    return terminal.write(result.counting);
  terminal.line(fmt::format("The source with counters is in {}.", formatPath(*result.savedTo)));
  terminal.line(fmt::format("Compile it with aoc, then: clscope profile {} --binary DESIGN.aocx",
                            formatPath(result.launch.source)));
}

const AddSubcommand instrument(
    {"instrument", "Write an FPGA design with counters in it, to compile offline",
     "clscope instrument design.cl --save-source counted.cl",
     Flags{{"FILE", "/source", Flag::text, "", "A source file, or a NAME.clrun.json"},
           {"--save-source", "/saveSource", Flag::text, "FILE",
            "Where to write it. Without this, prints an ordinary kernel's counting source"},
           {"--kernel", "/kernel", Flag::text, "NAME", "That ordinary kernel"}} +
         compileFlags() + placementFlags(),
     typed(printRewriting)});

} // namespace
} // namespace clscope
