#include "server/targets/target.h"

#include "protocol/codec.h"
#include "server/workspace/files.h"
#include "server/workspace/words.h"

#include <fmt/format.h>

#include <filesystem>
#include <regex>

namespace clscope {
namespace {

[[noreturn]] void refuse(const std::string& cause, const std::string& fix) {
  fail(Blame::input, "choose the target", cause, fix);
}

std::vector<std::string> launcherOf(std::string_view command) {
  auto words = shellWordsOf(command);
  if (!words || words->empty())
    refuse(fmt::format("\"exec:{}\" has {}", command, words ? "no command" : "an unclosed quote"),
           "Write a launcher after exec:, such as exec:srun --gres=gpu:1.");
  return *words;
}

/// Only plain names pass, since ssh puts them into the shell commands of the user's configuration.
std::vector<std::string> sshDestination(const std::string& address) {
  static const std::regex form(
      R"(ssh://(?:(\w[\w.@+-]*)@)?(?:(\w[\w.+-]*)|\[([\da-fA-F:.]+(?:%[\w.-]+)?)\])(?::(\d{1,5}))?/?)");
  std::smatch parts;
  if (address.size() > 1000 || !std::regex_match(address, parts, form) ||
      (parts[4].matched && (std::stoi(parts[4]) == 0 || std::stoi(parts[4]) > 65535)))
    refuse(fmt::format("\"{}\" is not an SSH address", address),
           "Write ssh://[USER@]HOST[:PORT]. For anything more, give the host a name in "
           "~/.ssh/config and use that.");
  std::vector<std::string> words;
  if (parts[1].matched)
    words = {"-l", parts[1]};
  if (parts[4].matched)
    words.insert(words.end(), {"-p", parts[4]});
  words.insert(words.end(), {"--", parts[2].matched ? parts[2] : parts[3]});
  return words;
}

void requireSound(const std::string& name, const TargetSettings& settings) {
  auto require = [&](bool holds, const std::string& rule) {
    if (!holds)
      fail(Blame::input, "read " + targetsFile(),
           fmt::format("in the target \"{}\", {}", name, rule), "Correct it in that file.");
  };
  require(name != "local" && !name.contains(':'), "the name must not be \"local\" or have a colon");
  require(!settings.address.empty(), "\"address\" is missing");
  require(settings.silenceSeconds >= 1 && settings.silenceSeconds <= 86400,
          "\"silenceSeconds\" must be from 1 to 86400");
  require(settings.idleSeconds > 0 && settings.connectSeconds.value_or(1) > 0,
          "times must be above zero");
  static const std::regex identifier(R"([A-Za-z_]\w{0,255})");
  for (const auto& [variable, value] : settings.environment)
    require(std::regex_match(variable, identifier),
            fmt::format("\"{}\" is not the name of a variable", variable));
}

TargetSettings settingsOf(const std::string& name) {
  if (name == "local" || name.contains(':'))
    return {name};
  auto named = namedTargets();
  if (auto found = named.find(name); found != named.end())
    return found->second;
  std::string known = "local";
  for (const auto& entry : named)
    known += ", " + entry.first;
  refuse(fmt::format("there is no target named \"{}\"", name),
         fmt::format("Use one of: {}. Or give an address, such as ssh://{}, or name one in {}.",
                     known, name, targetsFile()));
}

} // namespace

std::string targetsFile() {
  const char* config = std::getenv("XDG_CONFIG_HOME");
  const char* home = std::getenv("HOME");
  // A relative path would be found in the workspace.
  std::filesystem::path folder = config && *config == '/' ? config
                                 : home && *home == '/'   ? home + std::string("/.config")
                                                          : "/etc/xdg";
  return folder / "clscope/targets.json";
}

std::map<std::string, TargetSettings> namedTargets() {
  std::string path = targetsFile();
  std::string text = readTextIfPresent(path).value_or("");
  if (text.find_first_not_of(" \t\r\n") == text.npos)
    return {};
  auto named = decode<std::map<std::string, TargetSettings>>(parseJson(text, path), path);
  for (const auto& [name, settings] : named)
    requireSound(name, settings);
  return named;
}

Target resolveTarget(const std::string& name) {
  Target target{settingsOf(name), name};
  const std::string& address = target.address;
  if (address.starts_with("ssh://")) {
    target.kind = Target::Kind::ssh;
    target.destination = sshDestination(address);
  } else if (address.starts_with("adb://")) {
    target.kind = Target::Kind::adb;
    if (std::string serial = address.substr(6); !serial.empty())
      target.destination = {"-s", serial};
  } else if (address.starts_with("exec:")) {
    target.kind = Target::Kind::exec;
    target.destination = launcherOf(std::string_view(address).substr(5));
  } else if (address != "local") {
    refuse(fmt::format("\"{}\" is not an address", address),
           "Write local, ssh://[USER@]HOST[:PORT], adb://[SERIAL] or exec:COMMAND.");
  } else if (name != "local") {
    // This machine, with a library or an environment of its own.
    target.kind = Target::Kind::exec;
  }
  return target;
}

std::vector<std::string> Target::shellCommand(bool mayPrompt) const {
  std::vector<std::string> command;
  if (kind == Kind::ssh) {
    command = {"ssh", "-T", "-oClearAllForwardings=yes", "-oRemoteCommand=none", "-oLogLevel=INFO"};
    if (!mayPrompt)
      command.emplace_back("-oBatchMode=yes");
  } else if (kind == Kind::adb) {
    command = {"adb"};
  }
  command.append_range(destination);
  if (kind == Kind::adb)
    command.insert(command.end(), {"shell", "-T"});
  // One plain word means the same to every login shell and every launcher.
  command.emplace_back("sh");
  return command;
}

} // namespace clscope
