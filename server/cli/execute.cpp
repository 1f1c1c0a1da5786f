#include "server/cli/execute.h"

#include "protocol/channel.h"
#include "server/commands/registry.h"
#include "server/workspace/files.h"

#include <condition_variable>
#include <thread>
#include <unistd.h>

namespace clscope {
namespace {

/// Shows what is going on in one line of a terminal, once it has taken long enough to wonder.
class ProgressLine {
public:
  ProgressLine() {
    if (::isatty(STDERR_FILENO))
      painter_ = std::jthread(std::bind_front(&ProgressLine::paint, this));
  }

  void set(const std::string& message, std::optional<double> fraction) {
    std::lock_guard lock(mutex_);
    text_ = fraction ? fmt::format("{} {:.0f}%", message, *fraction * 100) : message;
  }

private:
  void paint(const std::stop_token& stop) {
    using namespace std::chrono_literals;
    auto start = Clock::now();
    std::condition_variable_any timer;
    std::unique_lock lock(mutex_);
    while (timer.wait_for(lock, stop, 250ms, [] { return false; }), !stop.stop_requested())
      if (!text_.empty())
        fmt::print(stderr, "\r\x1b[K{:.70} ({} s)", text_, (Clock::now() - start) / 1s);
    fmt::print(stderr, "\r\x1b[K");
  }

  std::mutex mutex_;
  std::string text_;
  std::jthread painter_;
};

/// In `clscope analyze --html a.cl b.cl` the page's name was forgotten, and a.cl must survive that.
void requireRoom(const char* flag, const std::string& path, const char* alsoSpared) {
  if (path.empty())
    return;
  requireWritable(path);
  for (const char* ending : {".cl", ".ocl", ".clcpp", ".h", ".c", ".cpp", alsoSpared})
    if (path.ends_with(ending) && ::access(path.c_str(), F_OK) == 0)
      fail(Blame::input, "read the command line", fmt::format("{} would replace {}", flag, path),
           fmt::format("Give {} a file of its own.", flag));
}

Json describe(const Failure& failure) {
  return {{"error", encode(failure)}, {"findings", encode(failure.findings)}};
}

void writePage(Services& services, const Json& result, const std::string& path) {
  Json page = commands().at("opencl/report")({services}, {{"result", result}});
  writeAtomically(path, {page["html"].get_ref<const std::string&>()});
}

Json request(Services& services, const Subcommand& subcommand, Json params,
             const Destination& destination) {
  bool hasOutputs = std::ranges::contains(subcommand.flags, "/save", &Flag::field);
  if (hasOutputs && !destination.html.empty())
    params["pictures"] = true;
  try {
    ProgressLine progress;
    Context context{services,
                    {},
                    std::bind_front(&ProgressLine::set, &progress),
                    destination.json ? STDERR_FILENO : STDOUT_FILENO};
    return commands().at("opencl/" + subcommand.name)(context, params);
  } catch (const Error& error) {
    // A kernel that crashed is worth a page. A mistyped flag is not worth the page it replaces.
    if (!destination.html.empty() && error.failure.blame != Blame::input)
      writePage(services, describe(error.failure), destination.html);
    throw;
  }
}

} // namespace

int execute(const Subcommand& subcommand, const Json& params, const Destination& destination) {
  requireRoom("--output", destination.output, ".clrun.json");
  requireRoom("--html", destination.html, ".json");
  Services services;
  Json result = request(services, subcommand, params, destination);
  auto findings = decode<std::vector<Finding>>(result["findings"]);
  if (!destination.output.empty())
    writeAtomically(destination.output, {dumpJson(result, 2), "\n"});
  if (!destination.html.empty())
    writePage(services, result, destination.html);
  if (destination.json) {
    fmt::print("{}\n", dumpJson(result, 2));
  } else {
    Terminal terminal(stdout);
    subcommand.print(result, terminal);
    terminal.findings(findings);
  }
  return subcommand.exitStatus ? subcommand.exitStatus(result) : int(hasErrors(findings));
}

void writeReport(const std::string& saved, const std::string& html) {
  requireRoom("--html", html, ".json");
  Services services;
  writePage(services, parseJson(readText(saved), saved), html);
}

int report(const Failure& failure, const Destination& destination) {
  if (destination.json)
    fmt::print("{}\n", dumpJson(describe(failure), 2));
  else
    Terminal(stderr).failure(failure);
  return int(failure.blame) + 1;
}

void writeSchemas(const std::string& folder) {
  Json all;
  for (const auto& [name, make] : schemas())
    if (folder.empty())
      all[name] = make();
    else
      writeAtomically(fmt::format("{}/{}.json", folder, name), {dumpJson(make(), 1), "\n"});
  if (folder.empty())
    fmt::print("{}\n", dumpJson(all, 1));
}

} // namespace clscope
