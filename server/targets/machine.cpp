#include "server/targets/machine.h"

#include "server/targets/diagnosis.h"

#include <fmt/format.h>

#include <cstring>
#include <gnu/libc-version.h>
#include <set>
#include <sys/utsname.h>

namespace clscope {
namespace {

namespace fs = std::filesystem;

constexpr auto architectureStep = "find the architecture";

struct Build {
  std::string_view platform;
  std::vector<std::string_view> architectures;
  std::string_view linker;
};
const Build builds[] = {
    {"android-aarch64", {"aarch64"}, "/system/bin/linker64"},
    {"android-armv7", {"aarch64", "armv8l", "armv7l"}, "/system/bin/linker"},
    {"android-x86_64", {"x86_64"}, "/system/bin/linker64"},
    {"x86_64", {"x86_64"}, "/lib64/ld-linux-x86-64.so.2"},
    {"aarch64", {"aarch64"}, "/lib/ld-linux-aarch64.so.1"},
    {"armv7", {"aarch64", "armv8l", "armv7l"}, "/lib/ld-linux-armhf.so.3"},
};

constexpr auto questions = R"sh({{
say user "$(id -un 2>/dev/null || id -u)"
[ -t 0 ] && say terminal
say host "$(uname -n)"
say system "$(uname -s)"
say architecture "$(uname -m)"
say libc "$(getconf GNU_LIBC_VERSION 2>/dev/null)"
for linker in {} /lib/ld-musl-*; do [ -e "$linker" ] && say linker "$linker"; done
say done
}}
)sh";

/// Whether the agent that was built for this machine runs there too.
bool isLikeThis(const Machine& machine) {
  std::string ours = fmt::format("glibc {}", ::gnu_get_libc_version());
  return ::strverscmp(machine.libc.c_str(), ours.c_str()) >= 0;
}

std::string howToBuild(const std::string& platform) {
  if (platform.starts_with("android-"))
    return fmt::format(
        "Install Android's NDK, set ANDROID_NDK_HOME to it, and run `./dev package agents` in "
        "clscope's source folder, or `cmake --preset {0} && cmake --build --preset {0}`.",
        platform);
  if (std::ranges::contains(builds, platform, &Build::platform))
    return "Run `./dev package agents` in clscope's source folder.";
  return fmt::format(
      "Build one with the target's toolchain, in clscope's source folder: `cmake --preset device "
      "--toolchain FILE -DCLSCOPE_PLATFORM={} && cmake --build --preset device`.",
      platform);
}

} // namespace

std::string Machine::platform() const {
  for (const Build& build : builds)
    if (std::ranges::contains(build.architectures, architecture) &&
        std::ranges::contains(linkers, build.linker))
      return std::string(build.platform);
  // It becomes part of a path here.
  std::string name = architecture.empty() ? "unknown" : architecture;
  std::ranges::replace_if(name, [](unsigned char c) { return !std::isalnum(c); }, '_');
  if (std::ranges::any_of(linkers, [](auto& path) { return path.starts_with("/lib/ld-musl-"); }))
    name += "-musl";
  return name;
}

Machine examineMachine(Shell& shell, const Target& target) {
  std::set<std::string_view> linkers;
  for (const Build& build : builds)
    linkers.insert(build.linker);
  shell.send(fmt::format(questions, fmt::join(linkers, " ")));

  Machine machine;
  std::map<std::string, std::string*> facts{{"user", &machine.user},
                                            {"host", &machine.host},
                                            {"system", &machine.system},
                                            {"architecture", &machine.architecture},
                                            {"libc", &machine.libc}};
  for (Shell::Reply reply; reply = shell.next(), reply.key != "done";) {
    shell.step = architectureStep;
    if (reply.key == "terminal")
      fail(Blame::input, loginStep,
           fmt::format("{} gives the shell a terminal, which would corrupt data", target.name),
           "Leave out the launcher's -t, --tty or --pty.");
    if (reply.key == "linker")
      machine.linkers.push_back(reply.value);
    else if (auto fact = facts.extract(reply.key))
      *fact.mapped() = reply.value;
    else
      failSeveralShells(target);
  }
  return machine;
}

fs::path binariesFor(const Machine& machine, const Target& target) {
  if (machine.system != "Linux")
    fail(Blame::environment, architectureStep,
         fmt::format("{} runs \"{}\", for which there is no agent", target.name, machine.system),
         "Use a target that runs Linux or Android, and has uname.");
  std::string platform = machine.platform();
  fs::path packaged = companionPath("targets/" + platform);
  fs::path native = fs::path(companionPath("clscope-agent")).parent_path();
  utsname here{};
  ::uname(&here);
  bool hasPackaged = fs::exists(packaged / "clscope-agent");
  // The native one is never older than the server, which matters while both are being changed.
  if (platform == here.machine && (isLikeThis(machine) || !hasPackaged))
    return native;
  if (!hasPackaged)
    fail(Blame::environment, architectureStep,
         fmt::format("{} needs an agent for {}, and there is none in {}", target.name, platform,
                     packaged.string()),
         howToBuild(platform));
  return packaged;
}

} // namespace clscope
