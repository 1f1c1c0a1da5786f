#include "server/cli/manual.h"

#include <fmt/ranges.h>

namespace clscope {
namespace {

using Commands = std::vector<Usage>;

/// Replaces each of the characters.
std::string escaped(std::string_view text, const std::map<char, std::string_view>& replacements) {
  std::string result;
  for (const char& c : text)
    result += replacements.contains(c) ? replacements.at(c) : std::string_view(&c, 1);
  return result;
}

std::string roff(std::string_view text) {
  return "\\&" + escaped(text, {{'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}});
}

std::string shellWord(std::string_view text) {
  return "'" + escaped(text, {{'\'', "'\\''"}}) + "'";
}

enum class Value { none, file, folder, target, other };

Value valueOf(const Flag& flag) {
  if (flag.kind == Flag::toggle)
    return Value::none;
  if (flag.valueName == "FILE" || flag.valueName.ends_with(".json"))
    return Value::file;
  if (flag.valueName == "FOLDER")
    return Value::folder;
  return flag.valueName == "TARGET" ? Value::target : Value::other;
}

/// Valid in all three shells.
constexpr auto listTargets = "clscope targets 2>/dev/null | awk 'NR > 1 && /^ / { print $1 }'";

std::string manPage(const Commands& commands) {
  std::string page = fmt::format(R"(.TH CLSCOPE 1 "" "clscope {}"
.nh
.ad l
.SH NAME
clscope \- {}
.SH SYNOPSIS
.B clscope
.I COMMAND
.RI [ FLAG ...]
.SH COMMANDS
)",
                                 CLSCOPE_VERSION, programSummary);
  for (const Usage& command : commands) {
    page += ".SS clscope " + command.name;
    for (const Flag& flag : command.flags)
      if (flag.isPositional())
        page += fmt::format(" {}{}", flag.names, flag.kind == Flag::list ? "..." : "");
    page += fmt::format("\n{}. For example:\n.IP\n.B {}\n", roff(command.summary),
                        roff(command.example));
    for (const Flag& flag : command.flags)
      page +=
          fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(escaped(flag.names, {{',', ", "}})),
                      roff(flag.valueName), roff(flag.help));
  }
  return page + fmt::format(".SH EXIT STATUS\n{}\n.SH SEE ALSO\nThe manual and the examples, in\n"
                            ".IR share/doc/clscope .\n",
                            exitStatuses);
}

std::string bash(const Commands& commands) {
  static const std::map<Value, std::string> actions{
      {Value::file, "compopt -o default; return"},
      {Value::folder, "compopt -o dirnames; return"},
      {Value::target, fmt::format("words=$({})", listTargets)},
      {Value::other, "return"}};
  std::string names, afterFlag, byCommand;
  for (const Usage& command : commands) {
    names += command.name + " ";
    std::string flags;
    for (const Flag& flag : command.flags)
      for (const std::string& name : flag.dashedNames()) {
        flags += name + " ";
        if (valueOf(flag) != Value::none)
          afterFlag +=
              fmt::format("  {}:{}) {} ;;\n", command.name, name, actions.at(valueOf(flag)));
      }
    byCommand += fmt::format("  {}:*) words='{}--help' ;;\n", command.name, flags);
  }
  return fmt::format(R"sh(_clscope() {{
  local words
  COMPREPLY=()
  case ${{COMP_WORDS[1]}}:$3 in
  "$2:$1") words='{}--help --version' ;;
{}{}  esac
  if ((COMP_CWORD > 1)) && [[ $2 != -* && $3 != --target ]]; then
    compopt -o default
  else
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
  fi
}}
complete -F _clscope clscope
)sh",
                     names, afterFlag, byCommand);
}

std::string zsh(const Commands& commands) {
  static const std::map<Value, std::string> actions{{Value::none, ""},
                                                    {Value::file, ":file:_files"},
                                                    {Value::folder, ":folder:_files -/"},
                                                    {Value::target, ":target:_clscope_targets"},
                                                    {Value::other, ":value: "}};
  std::string names, byCommand;
  for (const Usage& command : commands) {
    names += " \\\n    " + shellWord(command.name + ":" + command.summary);
    byCommand += fmt::format("  {}) _arguments -S --help '*:file:_files'", command.name);
    for (const Flag& flag : command.flags)
      for (const std::string& name : flag.dashedNames())
        byCommand +=
            " \\\n    " + shellWord(fmt::format("*{}[{}]{}", name,
                                                escaped(flag.help, {{'[', "\\["}, {']', "\\]"}}),
                                                actions.at(valueOf(flag))));
    byCommand += " ;;\n";
  }
  return fmt::format(R"sh(#compdef clscope
_clscope_targets() {{ compadd -- $({}) }}
if ((CURRENT == 2)); then
  local -a names
  set -A names{}
  _describe command names
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)sh",
                     listTargets, names, byCommand);
}

std::string fish(const Commands& commands) {
  static const std::map<Value, std::string> actions{
      {Value::none, ""},
      {Value::file, " -r"},
      {Value::folder, " -xa '(__fish_complete_directories)'"},
      {Value::target, " -xa '(__clscope_targets)'"},
      {Value::other, " -x"}};
  std::string script = fmt::format("function __clscope_targets\n  {}\nend\n", listTargets);
  for (const Usage& command : commands) {
    script += fmt::format("complete -c clscope -n __fish_use_subcommand -fa {} -d {}\n",
                          command.name, shellWord(command.summary));
    for (const Flag& flag : command.flags)
      for (const std::string& name : flag.dashedNames())
        script += fmt::format(
            "complete -c clscope -n '__fish_seen_subcommand_from {}' {}{} -d {}\n", command.name,
            name.starts_with("--") ? "-l " + name.substr(2) : "-s " + name.substr(1),
            actions.at(valueOf(flag)), shellWord(flag.help));
  }
  return script;
}

} // namespace

std::string generateManual(const std::string& format, const Commands& commands) {
  const std::map<std::string, std::string (*)(const Commands&)> formats{
      {"man", manPage}, {"bash", bash}, {"zsh", zsh}, {"fish", fish}};
  if (!formats.contains(format))
    fail(Blame::input, "read the command line", fmt::format("there is no format \"{}\"", format),
         "Give man, bash, zsh or fish.");
  return formats.at(format)(commands);
}

} // namespace clscope
