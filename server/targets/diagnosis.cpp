#include "server/targets/diagnosis.h"

#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>

namespace clscope {
namespace {

struct Symptom {
  /// Any of these, in what the launcher printed.
  std::vector<std::string_view> signs;
  const char* step;
  const char* cause;
  /// {login} is the command with which the user would log in.
  const char* fix;
};

// The first that matches wins: a particular message is often followed by a general one.
const Symptom symptoms[] = {
    {{"Bad configuration option", "Bad owner or permissions on"},
     reachStep,
     "ssh refuses its own configuration",
     "Correct the file that it names, until `{login}` works."},
    {{"REMOTE HOST IDENTIFICATION HAS CHANGED"},
     loginStep,
     "its host key has changed",
     "If it was reinstalled, remove the old key with `ssh-keygen -R HOST`, as the log shows, and "
     "log in once with `{login}`. If not, another machine has its address: do not go on."},
    {{"Host key verification failed"},
     loginStep,
     "its host key is not known yet",
     "Log in once with `{login}`, check the fingerprint and accept it."},
    {{"no matching host key type", "no matching key exchange", "no matching cipher",
      "no matching MAC"},
     loginStep,
     "it offers only algorithms that ssh has turned off",
     "Allow one of them for this host in ~/.ssh/config, such as `HostKeyAlgorithms +ssh-rsa`."},
    {{"UNPROTECTED PRIVATE KEY FILE"},
     loginStep,
     "ssh ignores a private key that others can read",
     "Run `chmod 600` on the key that the log names."},
    {{"Too many authentication failures"},
     loginStep,
     "it hung up before ssh had offered the right key",
     "Give this host an `IdentityFile` and `IdentitiesOnly yes` in ~/.ssh/config."},
    {{"password).", "password,", "keyboard-interactive)."},
     loginStep,
     "it accepts none of your keys, and wants a password",
     "Install a key there with ssh-copy-id, or unlock yours with ssh-add. Or share a login: set "
     "ControlMaster and ControlPath in ~/.ssh/config, and keep `{login}` open."},
    {{"Permission denied ("},
     loginStep,
     "it accepts none of your keys",
     "Check the user's name, and that your public key is in that user's ~/.ssh/authorized_keys. If "
     "`{login}` asks for a passphrase, unlock the key with ssh-add."},
    {{"Could not resolve hostname"},
     reachStep,
     "its name is not known",
     "Check the spelling, or use its IP address."},
    {{"Connection refused"},
     reachStep,
     "nothing listens on its port",
     "Check the port, and that its server (sshd, dropbear or adbd) is running."},
    {{"No route to host", "Network is unreachable", "Connection timed out"},
     reachStep,
     "it does not answer on the network",
     "Check that it is on and plugged in, that it still has this address, and any VPN."},
    {{"kex_exchange_identification", "banner exchange"},
     reachStep,
     "what answers on its port does not speak SSH, or hangs up at once",
     "Check the port. If it is right, the server's log says why it turns this machine away."},
    {{"device unauthorized", "device still authorizing"},
     loginStep,
     "the phone has not authorised this computer",
     "Unlock the phone and accept \"Allow USB debugging\". If it does not ask, choose \"Revoke USB "
     "debugging authorisations\" in its developer options, and plug it in again."},
    {{"no devices/emulators found", "adb: device '", "error: device '"},
     reachStep,
     "adb sees no such device",
     "Turn on USB debugging, and plug it in or run `adb connect`. `adb devices` lists the "
     "serials."},
    {{"more than one device"},
     reachStep,
     "adb sees several devices",
     "Name one as adb://SERIAL. `adb devices` lists the serials."},
    {{"device offline"},
     reachStep,
     "the device is offline",
     "Plug it in again, or run `adb reconnect offline`."},
    {{"insufficient permissions for device"},
     reachStep,
     "this user may not open the USB device",
     "Install the udev rules (on Debian: apt install android-sdk-platform-tools-common) and join "
     "the group plugdev."},
    {{"only supports allocating a pty", "doesn't support PTY args"},
     loginStep,
     "its adbd cannot carry binary data in a shell",
     "Android 7 or later is needed."},
    {{"account is currently not available"},
     loginStep,
     "the account has no shell",
     "Log in as a user that has one."},
    {{"sh: not found", "sh: command not found", "executable file not found",
      "'sh' is not recognized"},
     loginStep,
     "it has no sh",
     "A target needs Linux or Android, with a POSIX shell in its PATH. BusyBox is enough."},
};

std::string loginCommand(const Target& target) {
  std::vector<std::string> words = target.destination;
  if (target.kind == Target::Kind::ssh) {
    std::erase(words, "--");
    words.insert(words.begin(), "ssh");
  } else {
    words = target.shellCommand(true);
  }
  return fmt::to_string(fmt::join(words, " "));
}

} // namespace

std::string lastLine(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \r\n") + 1);
  return std::string(text.substr(text.rfind('\n') + 1));
}

void failSeveralShells(const Target& target) {
  fail(Blame::input, loginStep, fmt::format("{} starts more than one shell", target.name),
       "Make the launcher start one task, as `srun --ntasks=1` does.");
}

Failure diagnoseLogin(const Target& target, const std::string& printed, const std::string& ending) {
  std::string login = loginCommand(target);
  Failure failure{Blame::environment, loginStep};
  if (!printed.empty())
    failure.log = printed;
  for (const Symptom& symptom : symptoms) {
    for (std::string_view sign : symptom.signs) {
      size_t found = printed.find(sign);
      if (found == printed.npos)
        continue;
      std::string line = lastLine(printed.substr(0, printed.find('\n', found)));
      failure.step = symptom.step;
      failure.cause =
          fmt::format("{}: {} ({})", target.name, symptom.cause,
                      boost::trim_copy_if(line, [](char c) { return c == '@' || c == ' '; }));
      failure.fix = fmt::format(fmt::runtime(symptom.fix), fmt::arg("login", login));
      return failure;
    }
  }
  if (ending == "exit status 0") {
    failure.cause = fmt::format("{}: the shell ended without reading its input", target.name);
    failure.fix = "The launcher must pass stdin through, as `docker exec -i` and `kubectl exec -i` "
                  "do, and must run the command `sh` that clscope adds to it.";
  } else {
    failure.cause =
        fmt::format("{}: {} gave no shell ({}){}", target.name, target.shellCommand(true).front(),
                    ending, printed.empty() ? "" : ": " + lastLine(printed));
    failure.fix = fmt::format("Make `{}` work in a terminal. clscope needs nothing more.", login);
  }
  return failure;
}

} // namespace clscope
