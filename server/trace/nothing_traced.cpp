#include "server/trace/nothing_traced.h"

#include "server/tracer/format.h"
#include "server/workspace/files.h"

#include <fmt/format.h>

#include <cstring>
#include <elf.h>
#include <filesystem>
#include <sstream>
#include <sys/stat.h>

namespace clscope::trace {
namespace {

namespace fs = std::filesystem;

std::string programOf(const RunInfo& run) {
  const std::string& name = run.command.at(0);
  const char* path = std::getenv("PATH");
  std::istringstream folders(path ? path : "");
  if (!name.contains('/'))
    for (std::string folder; std::getline(folders, folder, ':');)
      if (::access((folder + "/" + name).c_str(), X_OK) == 0)
        return absolutePath(folder + "/" + name);
  return absolutePath(name, run.folder);
}

/// Why the dynamic linker would not load the tracer into this program.
std::string obstacleIn(const std::string& program) {
  struct stat info{};
  if (::stat(program.c_str(), &info) != 0 || ::access(program.c_str(), R_OK) != 0)
    return {};
  if (info.st_mode & (S_ISUID | S_ISGID))
    return "is set-user-ID or set-group-ID, so the system ignores the variables that load the "
           "tracer. Trace a copy without that bit.";
  Bytes file = mapFile(program), own = mapFile("/proc/self/exe");
  if (!file.text().starts_with(ELFMAG) || file.span.size() < sizeof(Elf64_Ehdr))
    return {};
  const Elf64_Ehdr &header = file.as<Elf64_Ehdr>()[0], &native = own.as<Elf64_Ehdr>()[0];
  if (header.e_machine != native.e_machine || header.e_ident[EI_CLASS] != ELFCLASS64)
    return "is built for another architecture than the tracer. Build it for this one.";
  for (uint64_t i = 0, at = header.e_phoff;
       i < header.e_phnum && at < file.span.size() - sizeof(Elf64_Phdr);
       ++i, at += sizeof(Elf64_Phdr))
    if (uint32_t type = 0; std::memcpy(&type, &file.span[at], sizeof type), type == PT_INTERP)
      return {};
  return "is linked statically, so nothing can be loaded into it. Link it dynamically.";
}

} // namespace

std::string whyNothingWasTraced(const std::string& log, const RunInfo& run, bool live) {
  if (live)
    return "Nothing was traced: the application has not called OpenCL yet.";
  std::string program = programOf(run);
  // Only a log from another machine has a relative folder, and its program is not here.
  if (std::string obstacle = run.folder.starts_with('/') ? obstacleIn(program) : "";
      !obstacle.empty())
    return fmt::format("Nothing was traced: {} {}", program, obstacle);
  if (!fs::exists(fs::path(log) / tracer::loadedFile))
    return "Nothing was traced: the tracer was never loaded. Either the application did not load "
           "OpenCL, or the chosen hook does not reach it: a layer needs a loader that has layers "
           "and finds a driver. Try without --hook.";
  return "Nothing was traced: the tracer was loaded, but saw no OpenCL call. Check that the "
         "application has OpenCL turned on. If it does the work through sudo, env -i, a container "
         "or a server, put clscope trace inside that; if it has a loader linked into it, link it "
         "with libOpenCL.so instead.";
}

} // namespace clscope::trace
