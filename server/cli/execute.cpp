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

} // namespace

int execute(const Subcommand& subcommand, const Json& params, const Destination& destination) {
  if (!destination.output.empty())
    requireWritable(destination.output);
  Services services;
  Json result;
  {
    ProgressLine progress;
    Context context{services, {}, std::bind_front(&ProgressLine::set, &progress)};
    result = commands().at("opencl/" + subcommand.name)(context, params);
  }
  auto findings = decode<std::vector<Finding>>(result["findings"]);
  if (!destination.output.empty())
    writeAtomically(destination.output, {dumpJson(result, 2), "\n"});
  if (destination.json) {
    fmt::print("{}\n", dumpJson(result, 2));
  } else {
    Terminal terminal(stdout);
    subcommand.print(result, terminal);
    terminal.findings(findings);
  }
  return subcommand.exitStatus ? subcommand.exitStatus(result) : int(hasErrors(findings));
}

int report(const Failure& failure, const Destination& destination) {
  if (destination.json)
    fmt::print("{}\n",
               dumpJson({{"error", encode(failure)}, {"findings", encode(failure.findings)}}, 2));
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
