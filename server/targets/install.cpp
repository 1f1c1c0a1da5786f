#include "server/targets/install.h"

#include "protocol/service.h"
#include "server/targets/diagnosis.h"
#include "server/targets/session.h"
#include "server/workspace/files.h"

#include <fmt/format.h>

#include <random>

namespace clscope {
namespace {

constexpr auto copyStep = "copy the agent";
constexpr auto startStep = "start the agent";

// It keeps to what the smallest BusyBox and Android's Toybox have, which leaves out `head -c`.
// Files arrive on stdin, so the script must be read whole before it runs, and must never return to
// reading commands. A folder is tried out before a file is asked for, while another can be chosen.
constexpr auto script = R"sh(
holds() {{ [ -f "$folder/$1" ] && [ -x "$folder/$1" ] && [ $(wc -c <"$folder/$1") -eq "$2" ]; }}
prepare() {{
  umask 077
  mkdir -p "$folder" || return
  if [ -L "$folder" ] || [ ! -O "$folder" ]; then echo "it belongs to another user"; return 1; fi
  chmod 700 "$folder" 2>/dev/null
  {holdsAll} && return
  find "$folder" -type f -name '*clscope-*' -mtime +30 -exec rm -f {{}} \; 2>/dev/null
  dd if=/dev/zero of="$part" bs=1024 count={kilobytes} || return
  echo "exit 0" >"$part" && chmod 700 "$part" || return
  "$part" 2>/dev/null || {{ echo "programs may not run there (noexec)"; return 1; }}
}}
receive() {{
  holds "$1" "$2" && return
  : >"$part" && chmod 700 "$part" || return
  say send "$1"
  got=0
  while [ $got -lt "$2" ]; do
    had=$got
    why=$(dd bs=262144 count=1 2>&1 >>"$part") || {{ say failed $why; return 1; }}
    got=$(($(wc -c <"$part")))
    [ $got -gt $had ] || return
  done
  sync "$part" 2>/dev/null
  mv -f "$part" "$folder/$1"
}}
start() {{
  for folder in {folders}; do
    part=$folder/clscope-part-$own
    why=$(prepare 2>&1 </dev/null) && break
    rm -f "$part" 2>/dev/null
    say unfit "$folder:" $(echo "$why" | grep -v -e records -e copied)
    folder=
  done
  [ -n "$folder" ] || {{ say nowhere; return; }}
  trap 'rm -rf "$part" "$folder/scratch-$own"' EXIT
  trap exit HUP PIPE TERM
  {receiveAll} || {{ say failed; return; }}
  say folder "$folder"
  say scratch "$folder/scratch-$own"
  {environment} "$folder/{agent}"
  status=$?
  echo "{endedNote}$status" >&2
  say ended $status
}}
own={own}; uid=$(id -u); set -f; start; exit
)sh";

struct File {
  /// Has the hash of the contents, so that a file that is there is the right one.
  std::string name;
  Bytes contents;
};

File load(const std::filesystem::path& path) {
  Bytes contents = mapFile(path);
  return {fmt::format("{}-{:.16}{}", path.stem().string(), hashOf(contents.text()),
                      path.extension().string()),
          contents};
}

/// As words of the shell.
std::string foldersFor(const Target& target) {
  if (!target.folder)
    return R"(${HOME:+"${XDG_CACHE_HOME:-$HOME/.cache}/clscope"} ${TMPDIR:+"$TMPDIR/clscope-$uid"} )"
           R"($([ -d /data/local/tmp ] && echo /data/local/tmp/clscope-$uid) )"
           R"(/tmp/clscope-$uid /var/tmp/clscope-$uid /dev/shm/clscope-$uid)";
  const std::string& folder = *target.folder;
  std::string base = folder.starts_with('/')    ? shellWord(folder)
                     : folder.starts_with("~/") ? "\"$HOME\"" + shellWord(folder.substr(1))
                                                : "\"$PWD\"/" + shellWord(folder);
  return base + "/clscope-$uid";
}

std::string scriptFor(const Target& target, const std::vector<File>& files) {
  std::vector<std::string> holds, receives;
  size_t kilobytes = 0;
  for (const File& file : files) {
    holds.push_back(fmt::format("holds {} {}", file.name, file.contents.span.size()));
    receives.push_back(fmt::format("receive {} {}", file.name, file.contents.span.size()));
    kilobytes += file.contents.span.size() / 1024 + 8;
  }
  auto variables = target.environment;
  variables[silenceVariable] = std::to_string(int(target.silenceSeconds * 1000));
  if (target.library)
    variables["CLSCOPE_OPENCL_LIBRARY"] = *target.library;
  std::string environment;
  for (const auto& [name, value] : variables)
    environment += fmt::format(" {}={}", name, shellWord(value));
  // Process IDs repeat among containers and nodes that share a home.
  std::random_device random;
  using fmt::arg;
  return fmt::format(script, arg("holdsAll", fmt::to_string(fmt::join(holds, " && "))),
                     arg("receiveAll", fmt::to_string(fmt::join(receives, " && "))),
                     arg("kilobytes", kilobytes), arg("folders", foldersFor(target)),
                     arg("environment", environment), arg("agent", files.front().name),
                     arg("endedNote", endedNote),
                     arg("own", fmt::format("{:08x}{:08x}", random(), random())));
}

[[noreturn]] void failToCopy(const Target& target, const std::vector<std::string>& reasons) {
  std::string all = fmt::to_string(fmt::join(reasons, "; "));
  auto mentions = [&](const char* text) { return all.contains(text); };
  fail(Blame::environment, copyStep,
       fmt::format("no folder on {} can take the agent: {}", target.name, all),
       fmt::format("{}, or name the target in {} with another \"folder\".",
                   mentions("No space left") || mentions("quota") ? "Free 5 MB there"
                   : mentions("noexec") ? "Mount it with `exec`, if that is allowed"
                                        : "Make it writable, and yours alone",
                   targetsFile()));
}

[[noreturn]] void failToStart(Shell& shell, const Target& target, const std::string& status) {
  auto launcher = shell.release();
  launcher->waitFor(5);
  std::string printed = launcher->recentStderr();
  std::string said = lastLine(printed.substr(0, printed.rfind(endedNote)));
  throw Error({Blame::environment, startStep,
               fmt::format("the agent does not start on {} (status {}): {}", target.name, status,
                           said.empty() ? "it printed nothing" : said),
               said.contains("GLIBC_")
                   ? "Its C library is older than the agent needs. `./dev package agents`, in "
                     "clscope's source folder, builds agents for glibc 2.17 and later."
                   : "Check the target's \"environment\", and that its security policy lets "
                     "programs run from that folder. For an unusual system, build an agent with "
                     "its own toolchain: `cmake --preset device --toolchain FILE`.",
               printed});
}

} // namespace

Installed installAndStart(const Context& context, Shell& shell, const Target& target,
                          const std::filesystem::path& binaries, std::vector<DoctorStep>& steps) {
  std::vector files{load(binaries / "clscope-agent")};
  if (auto tracer = binaries / "libclscope-trace.so"; std::filesystem::exists(tracer))
    files.push_back(load(tracer));
  shell.step = copyStep;
  shell.send(scriptFor(target, files));

  Installed installed;
  std::vector<std::string> unfit;
  size_t sent = 0;
  for (;;) {
    auto [key, value] = shell.next();
    auto file = std::ranges::find(files, value, &File::name);
    if (key == "unfit") {
      unfit.push_back(value);
    } else if (key == "send" && file != files.end()) {
      context.progress("copying the agent to " + target.name);
      shell.send(file->contents.text());
      sent += file->contents.span.size();
    } else if (key == "nowhere" || key == "failed") {
      failToCopy(target, key == "nowhere" ? unfit : std::vector{value + lastLine(shell.printed())});
    } else if (key == "folder") {
      steps.push_back(
          {"copy",
           fmt::format("{} {}{}{}", sent ? fmt::format("{} kB to", sent / 1000) : "already in",
                       value, unfit.empty() ? "" : ", after passing over ",
                       fmt::join(unfit, "; "))});
      if (files.size() > 1)
        installed.tracer = value + "/" + files.back().name;
      shell.step = startStep;
    } else if (key == "scratch") {
      installed.scratch = value;
    } else if (key == "ended") {
      failToStart(shell, target, value);
    } else if (key == "started") {
      steps.push_back({"start", files.front().name});
      return installed;
    } else {
      failSeveralShells(target);
    }
  }
}

} // namespace clscope
