#include "server/tune/catalogue.h"

#include "server/targets/dialect.h"
#include "server/workspace/survey.h"

#include <fmt/format.h>

namespace clscope::tuning {
namespace {

/// Past these, reading the variants that are never tried costs more than is saved.
constexpr size_t longestText = 4096, mostPrograms = 200;
constexpr size_t fewestPrograms = 6;
constexpr double buildSeconds = 10;

/// The text with a suffix on all that it declares, and with no macro left over. A name that this
/// misses is declared twice, so the build fails and no variant is mistaken for another.
std::string isolated(const std::string& text, const std::string& suffix) {
  std::set<std::string> macros, names;
  for (const SurveyedName& defined : surveySource(text).definitions)
    (defined.kind == editor::Kind::macro ? macros : names).insert(defined.name);
  std::string before, after;
  for (const std::string& name : names)
    if (macros.insert(name).second)
      before += fmt::format("#define {0} {0}{1}\n", name, suffix);
  for (const std::string& macro : macros)
    after += fmt::format("#undef {}\n", macro);
  return before + text + after;
}

} // namespace

std::shared_ptr<const Program> programOf(Session& session,
                                         const std::shared_ptr<const Program>& reference,
                                         const Variant& variant) {
  SourceInput input = reference->input;
  for (const auto& [name, value] : variant.defines)
    input.options.defines[name] = decode<MacroValue>(value);
  return input.options == reference->input.options ? reference : prepareProgram(session, input);
}

Catalogue catalogueOf(const Space& space, Plan& reference) {
  Session& session = reference.session;
  if (!isPocl(session.device()) || reference.program->text->text.size() > longestText)
    return {};
  std::map<decltype(Variant::defines), Variant> programs;
  for (const Point& point : space.points()) {
    Variant variant = space.variantAt(point);
    if (programs.emplace(variant.defines, variant); programs.size() > mostPrograms)
      return {};
  }
  if (programs.size() < fewestPrograms)
    return {};

  Catalogue catalogue;
  std::string text;
  try {
    for (const auto& [defines, variant] : programs) {
      auto program = programOf(session, reference.program, variant);
      std::string suffix = fmt::format("_variant{}", catalogue.kernels.size());
      if (!hasErrors(program->source.findings) &&
          catalogue.kernels.emplace(program->text->hash, reference.kernel.name + suffix).second)
        text += isolated(program->text->text, suffix);
    }
    catalogue.program = std::make_shared<ProgramText>(text, reference.program->input.options);
    BuiltProgram built = session.build(*catalogue.program, buildSeconds);
    std::erase_if(catalogue.kernels, [&](const auto& entry) {
      return !std::ranges::contains(built.kernels, entry.second, &BuiltKernel::name);
    });
    return catalogue;
  } catch (const Error&) {
    // Whichever variant is at fault will be found by itself.
    return {};
  }
}

} // namespace clscope::tuning
