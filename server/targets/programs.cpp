#include "server/targets/programs.h"

#include "server/process/workers.h"
#include "server/targets/build_log.h"
#include "server/targets/dialect.h"
#include "server/targets/prepared_cache.h"
#include "server/workspace/files.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <filesystem>

namespace clscope {
namespace {

struct PreparedPrograms {
  std::mutex mutex;
  Recent<std::shared_ptr<const Program>> programs{64 << 20};
};

/// Compares contents, not times: two saves can fall within one tick of the file system's clock.
bool unchanged(const Dependency& dependency, const std::map<std::string, std::string>& unsaved) {
  auto open = unsaved.find(dependency.path);
  if (!dependency.hash)
    return open == unsaved.end() && !std::filesystem::exists(dependency.path);
  auto text = open == unsaved.end() ? readTextIfPresent(dependency.path) : open->second;
  return text && XXH3_64bits(text->data(), text->size()) == dependency.hash;
}

bool isCurrent(const PreparedSource& source, const SourceInput& input) {
  return std::ranges::all_of(
      source.dependencies, [&](const Dependency& file) { return unchanged(file, input.unsaved); });
}

/// Leaves in the input's dialect all that was asked of the device.
PreparedSource prepareAfresh(Session& session, SourceInput& input) {
  const Context& context = session.context();
  context.progress("reading " + std::filesystem::path(input.path).filename().string());
  input.dialect = dialectOf(session.device());
  for (;;) {
    PreparedSource source =
        context.get<Workers>().call(PrepareRequest{input}, {"read " + input.path, context.stop});
    // Clang leaves such a file out, so the driver would be given another program than the user's.
    bool incomplete = std::ranges::any_of(source.findings, [](const Finding& finding) {
      return finding.message.contains("byte order mark detected") ||
             finding.message == "#include nested too deeply";
    });
    if (source.lines.empty() || incomplete)
      throw Error({Blame::input,
                   "read " + input.path,
                   "cannot read " + input.path,
                   "Check that it and its headers are text in UTF-8 or ASCII, and that no header "
                   "includes itself.",
                   {},
                   source.findings});
    if (source.undecidedMacros.empty())
      return source;
    if (!isFpgaBoard(session.device()))
      askMacros(session, input.options, source.undecidedMacros, input.dialect);
    else
      for (const std::string& name : source.undecidedMacros)
        input.dialect.macros[name] = std::nullopt;
  }
}

} // namespace

std::shared_ptr<const Program> prepareProgram(Session& session, SourceInput input) {
  auto& cache = session.context().get<PreparedPrograms>();
  std::string key = session.deviceKey() + session.device().driverVersion + input.path +
                    dumpJson(encode(input.options));
  std::unique_lock lock(cache.mutex);
  auto* cached = cache.programs.find(key);
  auto program = cached ? *cached : nullptr;
  lock.unlock();
  if (program && isCurrent(program->source, input))
    return program;

  auto stored = loadPreparation(input.path, key);
  if (!stored || !isCurrent(stored->source, input)) {
    PreparedSource source = prepareAfresh(session, input);
    storePreparation(input.path, stored.emplace(key, input.dialect, std::move(source)));
  }
  input.dialect = stored->dialect;
  auto text = std::make_shared<ProgramText>(stored->source.text, input.options);
  program = std::make_shared<Program>(std::move(input), std::move(stored->source), text);
  lock.lock();
  cache.programs.put(key, program, 2 * program->source.text.size() + (1 << 19));
  cache.programs.trim();
  return program;
}

void requireCompiler(const Device& device) {
  if (isFpgaBoard(device))
    fail(Blame::input, "build the program", device.name + " has no compiler: it loads binaries",
         "Compile with aoc, and give the .aocx to clscope run or profile as --binary.");
}

BuiltProgram buildOrFail(Session& session, const Program& program) {
  requireCompiler(session.device());
  BuiltProgram built = session.build(*program.text);
  if (!built.succeeded)
    throw Error(
        {Blame::code, "build the program",
         fmt::format("{} does not compile for {}", program.input.path, session.device().name),
         "Correct the errors. If the application passes -D or -I, give them here too.", built.log,
         findingsOfBuild(built, program.source)});
  return built;
}

} // namespace clscope
